import pickle
import shutil
import subprocess

import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image

import gdreg
from gdreg import InputError, plot
from gdreg.plot.movies import write_gif


@pytest.fixture(scope="module")
def run(cars):
    return gdreg.gradient_descent(*cars, alpha=0.005, steps=20_000)


def test_frames_show_the_fast_start_and_the_slow_tail(run):
    steps = pickle.loads(pickle.dumps(plot.animate(run))).steps
    assert (len(steps), steps[:6], steps[-1]) == (60, [0, 1, 2, 3, 4, 5], 20_000)
    assert sum(step > 2000 for step in steps) >= 10


def test_the_three_panels_move_together(run):
    movie = plot.animate(run, frames=12)
    scene = movie.scene()
    for step in movie.steps:
        scene.move_to([step])
        (x, y), theta = scene.predictions[0].artists[0].get_data(), run.thetas[step]
        np.testing.assert_allclose(y, theta[0] + theta[1] * x)
        cost, path = (each.line.get_xydata()[-1] for each in scene.lines[0])
        np.testing.assert_allclose([cost, path], [[step, run.costs[step]], theta])
        assert scene.counter.get_text().startswith(f"step {step:,} ")
    assert not plt.get_fignums()


def test_a_gif_needs_no_ffmpeg_and_shows_the_numbered_frames(run, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    movie = plot.animate(run, frames=4, fps=5)
    movie.save(tmp_path / "a.gif")
    movie.save(tmp_path / "frames")
    files = sorted((tmp_path / "frames").iterdir())
    assert [file.name for file in files] == [f"frame-00{i}.png" for i in range(4)]
    with Image.open(tmp_path / "a.gif") as gif:
        assert (gif.n_frames, gif.info["duration"]) == (4, 200)
        for i, file in enumerate(files):
            gif.seek(i)
            with Image.open(file) as exact:
                assert np.abs(np.array(gif.convert("RGB"), int) - np.array(exact)).max() < 60
    with pytest.raises(InputError, match="needs ffmpeg"):
        movie.save(tmp_path / "a.mp4")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.gif", "frames"]


@pytest.mark.parametrize(
    "near", [(249, 250, 251), (248, 251, 252), (252, 252, 252), (247, 252, 252)]
)
def test_a_gif_stays_white_beside_a_near_white(near, tmp_path):
    frame = Image.new("RGB", (20, 20), "white")
    frame.paste(near, (10, 10, 20, 20))
    write_gif(iter([frame]), 8, tmp_path / "a.gif", ["#0072b2"])
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.convert("RGB").getpixel((0, 0)) == (255, 255, 255)


def test_vector_frames_hold_the_moving_parts(run, tmp_path):
    plot.animate(run, frames=2).save(tmp_path / "step.svg")
    first, last = (path.read_text(encoding="utf-8") for path in sorted(tmp_path.iterdir()))
    assert "step 0 " in first
    assert "step 20,000 " in last


@pytest.mark.skipif(not shutil.which("ffprobe"), reason="ffmpeg is not installed")
def test_an_mp4_has_every_frame(run, tmp_path):
    plot.animate(run, frames=5, style="slides").save(path := tmp_path / "a b.mp4")
    command = ["ffprobe", "-v", "error", "-show_entries", "stream=nb_frames", "-of", "csv=p=0"]
    assert subprocess.check_output([*command, path]).strip() == b"5"


@pytest.mark.parametrize("formula", ["mpg ~ wt", "mpg ~ wt + hp", "mpg ~ wt - 1"])
def test_a_diverging_run_ends_soon_after_it_leaves(mtcars, descend, formula, tmp_path):
    movie = plot.animate(descend(formula, mtcars, alpha=0.5, steps=5000))
    assert 3 < movie.steps[-1] < 15
    movie.save(tmp_path / "a.gif")
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.n_frames == len(movie.steps)


def test_bad_options_and_names_are_refused(run, tmp_path):
    for options in ({"frames": 1}, {"frames": 10**6}, {"fps": 0}, {"style": "poster"}):
        with pytest.raises(InputError, match=next(iter(options))):
            plot.animate(run, **options)
    for name in ("a.avi", "missing/a.gif", "missing/a.png"):
        with pytest.raises(InputError, match="Cannot write"):
            plot.animate(run).save(tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_race_moves_each_run_and_leaves_one_that_has_ended(cars, descend):
    rivals = [{"steps": 30}, {"method": "adam", "steps": 8}, {"alpha": 3.0, "steps": 30}]
    runs = [descend(*cars, **{"scale": True, "alpha": 0.1} | options) for options in rivals]
    movie = plot.animate(*runs, frames=12)
    scene, word = movie.scene(), []
    for step, entries in zip(movie.steps, movie.entries, strict=True):
        scene.move_to(entries)
        for i, run in enumerate(runs[:2]):
            here = min(step, run.steps[-1])
            x, y = scene.predictions[i].artists[0].get_data()
            np.testing.assert_allclose(y, run.thetas[here] @ [np.ones(len(x)), x])
            np.testing.assert_allclose(
                scene.lines[i][0].head.get_xydata(), [[here, run.costs[here]]]
            )
        word.append(any(text.get_visible() for text in scene.outcomes))
    assert (movie.steps[-1], word[0], word[-2]) == (30, False, True)
    assert len({drawn.artists[0].get_color() for drawn in scene.predictions}) == 3


def test_a_race_of_batch_sizes_is_run_by_equal_work(cars):
    runs = [gdreg.gradient_descent(*cars, epochs=4, batch_size=size) for size in (None, 1)]
    movie = plot.animate(runs, frames=20)
    batch, stochastic = movie.entries.T
    assert (len(batch), stochastic[1], stochastic[-1]) == (20, 1, 200)
    np.testing.assert_array_equal(batch, stochastic // 50)
