"""The marks as CSV, in a gradebook and as feedback."""

import csv
import os
import pickle
from pathlib import Path

import pytest
from check.classroom import GOOD, HALF, write

import gdreg
from gdreg.cli import main, marking

CANVAS_FILES = {
    "müllerzoë_101_1_hw.py": GOOD,
    "liwei_LATE_102_2_hw.py": HALF,
    "kimmin_104_3_hw.py": GOOD,
    "doejo_999_4_hw.py": HALF,  # not the Jo Doe of this course
}
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Homework 1 (8),Current Score\r
,,,,,,Manual Posting,\r
    Points Possible,,,,,10.00,5.50,(read only)\r
"Müller, Zoë",101,007,zm1,A,9.50,{},95.00\r
"Li, Wei",102,008,wl2,A,,{},\r
"Doe, Jo",103,009,jd3,"A and\nB",7.00,,70.00\r
"Kim, Min",104,010,mk4,A,7.00,EX,70.00\r
"""
MOODLE = """\ufeff\
Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Grade can be changed
Participant 11,Zoë Müller,zm@x.edu,Submitted for grading,Red,{},10.00,Yes
Participant 12,Wei Li,wl@x.edu,Submitted for grading - 3 mins late,Red,{},10.00,Yes
Participant 13,Wei Li,wl2@x.edu,No submission,Blue,,10.00,Yes
"""


def mark(desk, files, export, *options):
    write(desk / "class", files)
    write(desk, {"export.csv": export})
    command = ["check", "class", "--assignment", "solution.py", "--gradebook", "export.csv"]
    status = main([*command, *options])
    assert (desk / "export.csv").read_bytes() == (
        export if isinstance(export, bytes) else export.encode()
    )
    return None if status == 2 else (desk / "export-marked.csv").read_bytes()


def said(capsys):
    return " ".join("".join(capsys.readouterr()).split())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_canvas_gets_its_own_file_back_with_only_the_marks_changed(desk, capsys, encoding):
    export = CANVAS.format("", "3.00").encode(encoding)
    assert mark(desk, CANVAS_FILES, export) is None
    assert '"Homework 1 (8)" already holds marks' in said(capsys)
    filled = mark(desk, CANVAS_FILES, export, "--column", "Homework 1")
    assert filled == CANVAS.format(5.5, 1.5).encode(encoding)
    text = said(capsys)
    assert 'Filled in 2 marks under "Homework 1 (8)"' in text
    assert "No submission, so left as it was: Doe, Jo No single row" in text
    assert "in the gradebook: doejo (999)" in text
    assert "locked, so left as it was: Kim, Min" in text
    assert "replaced: Li, Wei (3.00 to 1.5)" in text
    assert "no penalty applied: liwei (102)" in text


def test_semicolons_and_decimal_commas_are_kept(desk):
    export = (
        "Student;ID;SIS Login ID;Section;HW (8)\n    Points Possible;;;;5,50\nLi, Wei;102.0;;A;{}\n"
    )
    assert mark(desk, CANVAS_FILES, export.format("")) == export.format("1,5").encode()


def test_a_column_in_doubt_must_be_named(desk, capsys):
    export = CANVAS.replace("5.50", "20.00")
    assert mark(desk, CANVAS_FILES, export.format("", "")) is None
    assert '--column: "Quiz (7)" and "Homework 1 (8)"' in said(capsys)
    filled = mark(desk, CANVAS_FILES, export.format("", ""), "--column", "homework 1")
    assert filled == export.format(5.5, 1.5).encode()
    assert "out of 5.5, but that column is out of 20.00" in said(capsys)


def test_moodle_is_matched_by_id_and_says_who_was_late(desk, capsys):
    files = {
        "Zoë Müller_11_assignsubmission_file/hw.py": GOOD,
        "Wei Li_12_assignsubmission_file/hw.py": HALF,
    }
    assert mark(desk, files, MOODLE.format("", "")) == MOODLE.format(5.5, 1.5).encode()
    assert "no penalty applied: Wei Li (12)" in said(capsys)


def test_a_moodle_group_is_not_taken_for_the_participant_with_its_id(desk):
    files = {"Red_13_assignsubmission_file/hw.py": GOOD}
    assert mark(desk, files, MOODLE.format("", "")) == MOODLE.format(5.5, 5.5).encode()


def test_other_files_are_matched_by_login_or_name_only_beyond_doubt(desk, capsys):
    files = {"Müller_Zoë.py": GOOD, "Wei Li.py": GOOD, "wl.py": HALF}
    assert mark(desk, files, MOODLE.format("", "")) == MOODLE.format(5.5, 1.5).encode()
    assert "in the gradebook: Wei Li" in said(capsys)


def test_moodles_export_of_the_grades_is_matched_by_name(desk):
    export = "First name,Last name,Assignment: HW (Real),Course total (Real)\nZoë,Müller,{},-\n"
    files = {"Zoë Müller_11_assignsubmission_file/hw.py": GOOD}
    assert mark(desk, files, export.format("-")) == export.format(5.5).encode()


@pytest.mark.parametrize(
    ("export", "phrase"),
    [
        ("", "not a gradebook"),
        ("x,y\n1,2\n", "not a gradebook"),
        (CANVAS.encode("utf-16"), "UTF-8"),
        (MOODLE.replace("10.00", "5.00"), "maximum grade of 5.00"),
    ],
)
def test_a_gradebook_that_would_not_import_is_refused(desk, capsys, export, phrase):
    assert mark(desk, CANVAS_FILES, export) is None
    assert phrase in said(capsys)


def test_the_csv_has_a_row_for_each_student_and_opens_in_excel(desk):
    files = {"Zoë Müller/a.py": GOOD, "Zoë Müller/b.py": HALF, "=1+1.py": HALF, "cy/hw.pdf": ""}
    write(desk / "class", files)
    assert main(["check", "class", "--assignment", "solution.py", "--csv", "marks.csv"]) == 1
    assert Path("marks.csv").read_bytes().startswith(b"\xef\xbb\xbfstudent,")
    with open("marks.csv", encoding="utf-8-sig", newline="") as stream:
        header, *rows = csv.reader(stream)
    assert header[:7] == ["student", "id", "hypothesis", "cost", "total", "out_of", "late"]
    assert [row[:6] for row in rows] == [
        ["'=1+1", "", "1.5", "0", "1.5", "5.5"],
        ["Zoë Müller", "", "1.5", "4", "5.5", "5.5"],
        ["cy", "", "0", "0", "0", "5.5"],
    ]
    assert "2 files of code" in rows[1][-1] and "only hw.pdf" in rows[2][-1]


def test_each_student_gets_their_own_feedback_and_the_class_its_mistakes(desk, capsys):
    renamed = "\n\n" + HALF.replace("theta", "w")
    blank = GOOD.replace("return X @ theta", "raise NotImplementedError")
    write(desk / "class", {"Zoë.py": HALF, "bo.py": renamed, "cy.py": blank, "di.py": GOOD})
    main(["check", "class", "--assignment", "solution.py", "--feedback", "out/week 1"])
    texts = {p.stem: " ".join(p.read_text("utf-8").split()) for p in desk.glob("out/*/*.txt")}
    assert sorted(texts) == ["Zoë", "bo", "cy", "di"]
    assert "cost failed 0 of 4 total 1.5 of 5.5 cost: " in texts["Zoë"]
    assert "2 times" in texts["Zoë"] and texts["di"].endswith("5.5 of 5.5")
    mistakes = said(capsys).partition("The commonest mistakes: ")[2]
    assert mistakes.startswith("2 cost: ") and mistakes.endswith("1 hypothesis: not written yet")


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ("--csv nowhere/marks.csv", "no folder"),
        ("--csv taken.csv", "not an ordinary file"),
        ("--feedback solution.py", "Cannot make the folder"),
        ("--feedback class/ana", "it is the input"),
        ("--gradebook export.csv --csv export.csv", "it is the input"),
        ("--gradebook export.csv --csv export-marked.csv", "twice"),
        ("--gradebook absent.csv", "Cannot read"),
        ("--require cost", "not both"),
        ("--column HW", "there is none"),
    ],
)
def test_a_bad_output_is_found_before_the_marking(desk, monkeypatch, capsys, options, phrase):
    monkeypatch.delattr(marking, "run_all")
    write(desk, {"class/ana/ana.txt": GOOD, "taken.csv/a": "", "export.csv": MOODLE})
    assert main(["check", "class", "--assignment", "solution.py", *options.split()]) == 2
    assert phrase in said(capsys)
    assert not [name for name in os.listdir() if name.startswith(".")]


def test_a_file_that_is_open_in_excel_is_found_before_the_marking(desk, monkeypatch, capsys):
    def locked(*arguments):
        raise PermissionError(13, "Permission denied")

    monkeypatch.delattr(marking, "run_all")
    monkeypatch.setattr(marking, "open", locked, raising=False)
    write(desk, {"ana.py": GOOD, "marks.csv": "earlier"})
    assert main(["check", "ana.py", "--csv", "marks.csv"]) == 2
    assert "close it" in said(capsys)


def test_a_report_pickles_with_no_module_in_it_and_is_false_unless_it_passed():
    results = gdreg.check.report({"cost": lambda theta, X, y: 0})
    stored = pickle.dumps(results)
    assert pickle.loads(stored) == results and b"gdreg.check" not in stored
    assert not results
