#!/usr/bin/env python3
"""Writes universities with the profile of the Lehigh University Benchmark, as TriG with a block for each department.

The proportions are those that the benchmark publishes. The data is not Lehigh's, and neither are the answers.
"""
import argparse
import random
import sys
from collections.abc import Iterator
from typing import IO

# For each rank: how many a department has, and how many publications each has.
FACULTY = {
    "FullProfessor": ((7, 10), (15, 20)),
    "AssociateProfessor": ((10, 14), (10, 18)),
    "AssistantProfessor": ((8, 11), (5, 10)),
    "Lecturer": ((5, 7), (0, 5)),
}
KNOWN_UNIVERSITIES = 1000


def university_iri(number: int) -> str:
    return f"<http://www.University{number}.edu>"


class Department:
    """The statements about one department."""

    def __init__(self, university: int, number: int, dice: random.Random) -> None:
        self.dice = dice
        self.host = f"Department{number}.University{university}.edu"
        self.iri = f"<http://www.{self.host}>"
        self.members: dict[str, list[str]] = {}
        self.professors: list[str] = []
        self.lines = [f'{self.iri} a ub:Department ; ub:name "Department{number}" ; ub:subOrganizationOf {university_iri(university)} .',
                      f'{university_iri(university)} a ub:University ; ub:name "University{university}" .']
        staff = self.add_faculty()
        self.add_undergraduates(staff * dice.randint(8, 14))
        self.add_graduates(staff * dice.randint(3, 4))
        for _ in range(dice.randint(10, 20)):
            self.say(self.make("ResearchGroup"), "subOrganizationOf", self.iri)

    def say(self, subject: str, name: str, *objects: str) -> None:
        if objects:
            self.lines.append(f"{subject} ub:{name} {' , '.join(objects)} .")

    def make(self, kind: str) -> str:
        members = self.members.setdefault(kind, [])
        name = f"{kind}{len(members)}"
        members.append(f"<http://www.{self.host}/{name}>")
        self.lines.append(f'{members[-1]} a ub:{kind} ; ub:name "{name}" .')
        return members[-1]

    def person(self, kind: str, tie: str, *degrees: str) -> str:
        person = self.make(kind)
        self.say(person, tie, self.iri)
        self.say(person, "emailAddress", f'"{kind}{len(self.members[kind]) - 1}@{self.host}"')
        self.say(person, "telephone", '"xxx-xxx-xxxx"')
        for degree in degrees:
            school = university_iri(self.dice.randrange(KNOWN_UNIVERSITIES))
            self.say(person, f"{degree}DegreeFrom", school)
            self.lines.append(f"{school} a ub:University .")
        return person

    def some(self, kind: str, fewest: int, most: int) -> list[str]:
        return self.dice.sample(self.members[kind], self.dice.randint(fewest, most))

    def add_faculty(self) -> int:
        for rank, (count, papers) in FACULTY.items():
            for _ in range(self.dice.randint(*count)):
                teacher = self.person(rank, "worksFor", "undergraduate", "masters", "doctoral")
                for kind in ("Course", "GraduateCourse"):
                    self.say(teacher, "teacherOf", *(self.make(kind) for _ in range(self.dice.randint(1, 2))))
                for _ in range(self.dice.randint(*papers)):
                    self.say(self.make("Publication"), "publicationAuthor", teacher)
                if rank != "Lecturer":
                    self.professors.append(teacher)
                    self.say(teacher, "researchInterest", f'"Research{self.dice.randrange(30)}"')
        self.say(self.dice.choice(self.members["FullProfessor"]), "headOf", self.iri)
        return sum(len(self.members[rank]) for rank in FACULTY)

    def add_undergraduates(self, count: int) -> None:
        for _ in range(count):
            student = self.person("UndergraduateStudent", "memberOf")
            self.say(student, "takesCourse", *self.some("Course", 2, 4))
            if self.dice.randrange(5) == 0:
                self.say(student, "advisor", self.dice.choice(self.professors))

    def add_graduates(self, count: int) -> None:
        for _ in range(count):
            student = self.person("GraduateStudent", "memberOf", "undergraduate")
            self.say(student, "takesCourse", *self.some("GraduateCourse", 1, 3))
            self.say(student, "advisor", self.dice.choice(self.professors))
            for paper in self.some("Publication", 0, 5):
                self.say(paper, "publicationAuthor", student)
        graduates = self.some("GraduateStudent", count, count)
        for course in self.dice.sample(self.members["Course"], min(count // self.dice.randint(4, 5), len(self.members["Course"]))):
            self.lines.append(f"{graduates.pop()} a ub:TeachingAssistant ; ub:teachingAssistantOf {course} .")
        for student in graduates[: count // self.dice.randint(3, 4)]:
            self.lines.append(f"{student} a ub:ResearchAssistant .")


def departments(universities: int, seed: int) -> Iterator[Department]:
    for university in range(universities):
        dice = random.Random(f"{seed} {university}")
        for number in range(dice.randint(15, 25)):
            yield Department(university, number, dice)


def write(universities: int, out: IO[str], seed: int = 0) -> None:
    out.write("PREFIX ub: <http://swat.cse.lehigh.edu/onto/univ-bench.owl#>\n")
    for department in departments(universities, seed):
        out.write("{\n" + "\n".join(department.lines) + "\n}\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("universities", type=int)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    write(arguments.universities, sys.stdout, arguments.seed)
