"""Everyone who handed something in gets one row, and nothing else gets one."""

import os
import zipfile
from pathlib import Path

import pytest
from check.classroom import (
    COST,
    GOOD,
    HALF,
    HYPOTHESIS,
    entries,
    marks,
    notebook,
    notes,
    students,
    write,
    zipped,
)

from gdreg.check.marking import folders, selection
from gdreg.check.marking.students import Student, upload
from gdreg.cli import main

USES_UTILS = f"import numpy as np\nfrom utils import hypothesis\n{COST}"
FOLDERS = {
    "zip/hw.zip": zipped({"hw/hw.py": GOOD, "__MACOSX/hw/._hw.py": b"\0\5"}),
    "zip_in_zip/a.zip": zipped({"b.zip": zipped({"hw.py": GOOD})}),
    "txt/hw.py.txt": GOOD,
    "bare/Homework 1": notebook(GOOD),
    "pdf/hw.pdf": b"%PDF-1.4",
    "damaged/hw.zip": b"PK\3\4 cut short",
    "with_venv/hw.py": HALF,
    "with_venv/env/pyvenv.cfg": "",
    "with_venv/env/bin/hw.py": GOOD,
    "with_venv/venv/lib/hw.py": GOOD,
    "only_venv/venv/lib/hw.py": GOOD,
    "in_venv/hw.py": GOOD,
    "in_venv/pyvenv.cfg": "",
    "in_venv/Scripts/activate_this.py": "",
}
ENVIRONMENT = {"env/pyvenv.cfg": "", "env/bin/a.py": ""}


def test_every_folder_gets_a_row_that_says_what_happened(desk):
    found = students(write(desk / "class", FOLDERS | ENVIRONMENT))
    full = dict.fromkeys(["zip", "zip_in_zip", "txt", "bare", "in_venv"], 5.5)
    assert marks(found) == full | {"pdf": 0, "damaged": 0, "with_venv": 1.5, "only_venv": 0}
    assert "only hw.pdf" in notes(found["pdf"])
    assert "hw.zip cannot be unpacked: it is damaged" in notes(found["damaged"])
    assert "hw.py.txt was read as code" in notes(found["txt"])
    assert "no file of the student's own" in notes(found["only_venv"])
    assert Path(found["zip"]["file"]) == desk / "class/zip/hw.zip/hw/hw.py"
    assert len(entries("class", "--require", "cost")) == len(found)
    assert marks(students(*(f"class/{name}" for name in found))) == marks(found)


def test_a_lone_folder_is_a_student_unless_it_holds_a_class(desk):
    write(desk, {"one/ana/a.py": GOOD, "one/ana/b.py": HALF, "one/export.csv": ""})
    assert marks(students("one")) == {"ana": 5.5}
    write(desk, {"two/all/ana/a.py": GOOD, "two/all/bo/b.py": HALF})
    write(desk, {"two.zip": zipped({"all/ana.py": GOOD, "all/bo.py": HALF})})
    assert marks(students("two")) == marks(students("two.zip")) == {"ana": 5.5, "bo": 1.5}


def test_loose_files_are_students_but_their_data_and_modules_are_not(desk, capsys):
    files = {
        "ana.py": GOOD + "open('data/x.csv')\nfrom tools import two",
        "ana.pdf": "",
        "bo.ipynb": notebook(HALF, "import tools  # with help from cy"),
        "cy.docx": "",
        "di.zip": zipped({"hw.py": GOOD}),
        "tools.py": "two = 2",
        "data/x.csv": "1",
        "marks.csv": "",
        "fit.png": "",
    }
    found = students(write(desk / "class", files))
    assert marks(found) == {"ana": 5.5, "bo": 1.5, "cy": 0, "di": 5.5}
    assert not notes(found["ana"])
    main(["check", "class", "--assignment", "solution.py"])
    assert "not for a student: data; fit.png; marks.csv; tools.py" in capsys.readouterr().out


CANVAS = {
    "müllerzoë_101_9001_hw.py": USES_UTILS,
    "müllerzoë_101_9002_utils-1.py": HYPOTHESIS,
    "obrienpat_LATE_102_9003_hw_1_2.ipynb": notebook(GOOD),
    "liwei_103_9004_hw.py": USES_UTILS,  # and no utils.py of their own
    "kimmin_104_9005_work.zip": zipped({"hw.py": USES_UTILS, "utils.py": HYPOTHESIS}),
    "raoasha_105_9006_old.py": HALF,
    "raoasha_105_9007_new.py": GOOD,
    "doejo_106_text.html": "<p>Sorry</p>",
    "roeal_107_9008_hw.ipynb": "{",
}


@pytest.mark.parametrize("form", ["zip", "folder", "wrapped", "wildcard"])
def test_a_canvas_download(desk, form):
    write(desk, {"all.zip": zipped(CANVAS)})
    write(desk / "outer/inner", CANVAS)
    path = {"zip": "all.zip", "folder": "outer/inner", "wrapped": "outer"}.get(form, "outer/*/*")
    found = students(path)
    full = dict.fromkeys(["müllerzoë", "obrienpat", "kimmin", "raoasha"], 5.5)
    assert marks(found) == full | {"liwei": 4, "doejo": 0, "roeal": 0}
    assert [(e["id"], "late" in notes(e)) for e in found.values() if e["late"]] == [("102", True)]
    assert "2 files of code: old.py and new.py. The best, new.py" in notes(found["raoasha"])
    assert "No module named 'utils'" in notes(found["liwei"])
    assert "cannot be read" in notes(found["roeal"])
    assert not notes(found["müllerzoë"])


def test_one_canvas_file_is_checked_with_its_owners_others(desk):
    write(desk, CANVAS)
    assert marks(students("müllerzoë_101_9001_hw.py")) == {"müllerzoë": 5.5}


def test_a_moodle_download(desk):
    files = {
        "Zoë Müller_11_assignsubmission_file_/hw.py": USES_UTILS,
        "Zoë Müller_11_assignsubmission_file_/utils.py": HYPOTHESIS,
        "Zoë Müller_11_assignsubmission_onlinetext_/onlinetext.html": "",
        "Wei Li_12_assignsubmission_file/hw.zip": zipped({"a/hw.py": HALF}),
        "Wei Li_13_assignsubmission_file/hw.py": GOOD,
        "Jo Doe_14_assignsubmission_file_hw.py": GOOD,
    }
    write(desk, {"all.zip": zipped(files)})
    found = entries("all.zip", "--assignment", "solution.py")
    assert sorted((e["id"], e["student"], e["marks"]) for e in found) == [
        ("11", "Zoë Müller", 5.5),
        ("12", "Wei Li", 1.5),
        ("13", "Wei Li", 5.5),
        ("14", "Jo Doe", 5.5),
    ]


@pytest.mark.parametrize(
    ("name", "student", "file"),
    [
        ("van_dyk2_7_8_1_2_a.py", Student("van_dyk2", "7", "Canvas"), "1_2_a.py"),
        ("doe--jo_late_7_8_a.py", Student("doe--jo", "7", "Canvas", True), "a.py"),
        ("anon_Xy12z_8_a.py", Student("anon_Xy12z", "anon_Xy12z", "Canvas"), "a.py"),
        ("LATE_anon_12345_8_a.py", Student("anon_12345", "anon_12345", "Canvas", True), "a.py"),
        ("doejo_LATE_7_link.html", Student("doejo", "7", "Canvas", True), "link.html"),
        ("Participant_7_assignsubmission_file", Student("Participant", "7", "Moodle"), ""),
    ],
)
def test_the_student_is_read_from_the_name(name, student, file):
    assert upload(name)[:2] == (student, file)


def test_names_that_only_look_like_canvas_stay_apart(desk):
    found = students(write(desk / "class", {"lab_1_2_ana.py": GOOD, "lab_1_2_bo.py": HALF}))
    assert marks(found) == {"lab_1_2_ana": 5.5, "lab_1_2_bo": 1.5}


def test_work_split_over_files_is_put_together(desk):
    files = {
        "ana/one.py": HYPOTHESIS,
        "ana/two.py": "def cost(t, X, y): return ((X @ t - y) ** 2).mean() / 2",
        "bo/main.py": "import model",
        "bo/model.py": GOOD,
        # Two wrong attempts do not add up to a right one.
        "cy/a.py": HALF,
        "cy/b.py": GOOD.replace("X @ theta", "X @ -theta"),
    }
    assert marks(students(write(desk / "class", files))) == {"ana": 5.5, "bo": 5.5, "cy": 4}


def test_wildcards_are_expanded_and_files_of_one_name_are_told_apart(desk):
    write(desk, {"class/ana/hw.py": GOOD, "class/bo/hw.py": HALF, "hw[1].py": GOOD})
    assert marks(students("class/*/hw.py", "hw[1].py")) == {"ana": 5.5, "bo": 1.5, "hw[1]": 5.5}
    assert main(["check", "class/*.ipynb"]) == 2


def test_the_solution_and_the_feedback_are_not_students(desk):
    write(desk, {"ana.py": GOOD, "bo.py": HALF, "feedback/ana.txt": ""})
    assert list(students(".", "--feedback", "feedback")) == ["ana", "bo"]


def test_an_archive_writes_nothing_outside_its_folder(desk, monkeypatch):
    (desk / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(desk / "temporary"))
    climbs = ["../" * depth + f"up{depth}.txt" for depth in range(1, 5)]
    names = [*climbs, str(desk / "absolute.txt"), "..\\..\\..\\back.txt", "C:/drive.txt"]
    write(desk, {"class/ana/hw.zip": zipped(dict.fromkeys(names, "") | {"hw.py": GOOD})})
    before = sorted(desk.rglob("*"))
    assert marks(students("class")) == {"ana": 5.5}
    assert sorted(desk.rglob("*")) == before


def test_an_archive_past_a_limit_is_refused_before_it_is_unpacked(desk, monkeypatch, capsys):
    monkeypatch.setattr(selection, "STUDENT_LIMIT", folders.Limit(files=5, megabytes=1))
    big = zipped({"hw.py": GOOD, "zeros": bytes(2 * 10**6)})
    half = zipped({"zeros": bytes(6 * 10**5)})
    files = {
        "big/hw.zip": big,
        "many/hw.zip": zipped({f"{i}.py": "" for i in range(6)}),
        "nested/hw.zip": zipped({"a.zip": half, "b.zip": half}),
        "bzip/hw.zip": zipped({"hw.py": GOOD}, zipfile.ZIP_BZIP2),
        "venv_too/hw.zip": zipped({f"venv/{i}.py": "" for i in range(9)} | {"hw.py": GOOD}),
    }
    found = students(write(desk / "class", files))
    assert "2 MB, and the limit is 1 MB" in notes(found["big"])
    assert "6 files, and the limit is 5" in notes(found["many"])
    assert "b.zip cannot be unpacked" in notes(found["nested"])
    assert "deflate" in notes(found["bzip"])
    assert found["venv_too"]["passed"]

    write(desk, {"all.zip": zipped({f"{i}.py": "" for i in range(20_001)})})
    assert main(["check", "all.zip"]) == 2
    assert "20,001 files, and the limit is 20,000" in capsys.readouterr().err


def test_a_name_from_a_mac_keeps_its_letters(desk):
    archive = zipped({"Zoe??.py": GOOD}).replace(b"Zoe??", "Zoe\u0308".encode())
    write(desk, {"all.zip": archive})
    assert list(students("all.zip")) == ["Zoë"]


@pytest.mark.skipif(os.name == "nt", reason="links need special rights")
def test_a_circular_link_is_not_followed(desk):
    write(desk, {"class/ana/hw.py": GOOD, "class/bo/hw.py": HALF})
    (desk / "class/ana/again").symlink_to(desk / "class")
    assert marks(students("class")) == {"ana": 5.5, "bo": 1.5}


@pytest.mark.parametrize(
    "files",
    [
        {"hw1/ana.py": GOOD, "hw1/bo.py": HALF},
        {"A/hw1_ana.py": GOOD, "A/hw1_bo.py": HALF, "cy/hw.py": GOOD},
        {"A/hw1/ana/hw.py": GOOD, "A/hw1/bo/hw.ipynb": notebook(HALF), "cy.py": GOOD},
        {"A/ana.zip": zipped({"hw.py": GOOD}), "A/bo.zip": zipped({"hw.py": HALF}), "cy.py": GOOD},
        {"A.zip": zipped({"A/ana.py": GOOD, "A/bo.py": HALF})},
        {"A.zip": zipped({"ana_1_2_hw.py": GOOD, "bo_3_4_hw.py": HALF})},
    ],
)
def test_students_who_share_a_folder_keep_their_own_marks(desk, files):
    found = marks(students(write(desk / "class", files)))
    found = {name.removeprefix("hw1_"): mark for name, mark in found.items() if name != "cy"}
    assert found == {"ana": 5.5, "bo": 1.5}


def test_versions_of_one_students_work_are_not_a_class(desk):
    names = ["hw1.py", "HW1 final (2).py", "ana_lee.py", "old/regression.py", "rough.py"]
    files = {f"Ana Lee/{name}": GOOD for name in names} | {"bo/hw.py": HALF}
    assert marks(students(write(desk / "class", files))) == {"Ana Lee": 5.5, "bo": 1.5}


def test_a_folder_with_nothing_to_unpack_still_gets_a_row(desk):
    files = {
        ". Madonna_1_assignsubmission_file_/hw.py": GOOD,
        "._Jo_2_assignsubmission_file_": "",
        "Hidden_3_assignsubmission_file_/.hw.py": GOOD,
        "Venv_4_assignsubmission_file_/venv/lib/hw.py": GOOD,
        "Bare_5_assignsubmission_file_/pyvenv.cfg": "",
        "Empty_6_assignsubmission_file_/": "",
    }
    write(desk, {"all.zip": zipped(files | ENVIRONMENT)})
    nothing = dict.fromkeys(["Hidden", "Venv", "Bare", "Empty"], 0)
    assert marks(students("all.zip")) == {". Madonna": 5.5} | nothing


@pytest.mark.parametrize("form", ["student{}", "s{}", "100{}", "hw1_2026000{}"])
def test_numbered_students_who_share_a_folder_stay_apart(desk, form):
    first, second = form.format(1), form.format(2)
    write(desk / "class/hw1", {f"{first}.py": GOOD, f"{second}.py": HALF})
    assert marks(students("class")) == {first: 5.5, second: 1.5}
