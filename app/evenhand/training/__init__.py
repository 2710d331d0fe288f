"""Fitting and quantising: the only package that imports torch, and only in a child process."""
