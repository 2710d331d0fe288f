"""Vacancies and the versions of their requirements."""
