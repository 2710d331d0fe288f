"""Trains the shipped tagger: python -m evenhand.training.tagger DATA"""
