"""Three vacancies with fictional applicants, for trying Evenhand."""

from evenhand.demo.applicants import DemoApplicant, DemoVacancy, vacancies

__all__ = ["DemoApplicant", "DemoVacancy", "vacancies"]
