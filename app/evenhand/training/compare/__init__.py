"""Runs other classifiers beside Evenhand's, on the same CVs and the same splits."""
