"""Frames into a GIF or an MP4."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import matplotlib as mpl
import numpy as np
from matplotlib.colors import to_hex, to_rgb
from PIL import Image

from gdreg.support.errors import InputError

HOLD = 1.5  # seconds on the last frame, before it starts again
CLEAR = 255  # the place in the palette that stands for no colour


def write_gif(
    images: Iterator[Image.Image], fps: float, file: Path | BinaryIO, inks: Sequence[str]
) -> None:
    """All frames share one palette. Choosing one for each is most of the usual cost of a GIF.

    `inks` are the colours of what moves.
    """
    first = next(images)
    palette = _palette(first, inks)
    frames, before = [], np.array(CLEAR, np.uint8)
    for image in chain([first], images):
        frame = image.quantize(palette=palette, dither=Image.Dither.NONE)
        now = np.asarray(frame)
        # What has not changed is left clear, which takes next to no room in the file.
        frame.frombytes(np.where(now == before, np.uint8(CLEAR), now).tobytes())
        frames.append(frame)
        before = now
    times = [1000 / fps] * (len(frames) - 1) + [1000 * max(HOLD, 1 / fps)]
    frames[0].save(
        file,
        "GIF",
        save_all=True,
        append_images=frames[1:],
        duration=times,
        loop=0,
        optimize=False,
        transparency=CLEAR,
        disposal=1,
    )


def _palette(image: Image.Image, inks: Sequence[str]) -> Image.Image:
    """The first frame's colours, and the tints that later lines and text will need."""
    counted: Any = image.getcolors(image.width * image.height)
    commonest = [colour for _, colour in sorted(counted, reverse=True)[:30]]
    page, shares = np.array(image.getpixel((0, 0))), np.linspace(0, 1, 16)[:, None]
    tints = np.vstack([page + shares * (255 * np.array(to_rgb(ink)) - page) for ink in inks])
    room = CLEAR - len(commonest) - len(tints)
    others = image.quantize(room, Image.Quantize.FASTOCTREE).getpalette() or []
    found = np.vstack([tints, commonest, np.reshape(others, (-1, 3))[:room]])
    # Pillow looks up a colour only roughly, so any near to the page's could be taken for it.
    colours = np.vstack([page, found[np.abs(found - page).max(axis=1) > 9][: CLEAR - 1]])
    palette = Image.new("P", (1, 1))
    # Repeats fill it up. The first of equal colours is the one used, so CLEAR never is.
    palette.putpalette(np.resize(colours.round(), (256, 3)).astype(np.uint8).tobytes())
    return palette


def write_mp4(images: Iterator[Image.Image], fps: float, file: Path) -> None:
    program = shutil.which(mpl.rcParams["animation.ffmpeg_path"])
    if program is None:
        raise InputError(
            "An MP4 needs ffmpeg, which was not found. Install it, or save a .gif, which does not."
        )
    first = next(images)
    page = to_hex(tuple(np.array(first.getpixel((0, 0))) / 255))
    command = [
        program, "-loglevel", "error", "-f", "rawvideo", "-pix_fmt", "rgb24", "-r", str(fps),
        "-s", f"{first.width}x{first.height}", "-i", "-",
        # Players want even sides, and this format of pixel.
        "-vf", f"pad=ceil(iw/2)*2:ceil(ih/2)*2:color={page}", "-pix_fmt", "yuv420p", str(file),
    ]  # fmt: skip
    with tempfile.TemporaryFile() as log:
        ffmpeg = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log)
        with suppress(BrokenPipeError), ffmpeg:  # if it stops early, its log says why
            assert ffmpeg.stdin is not None
            for image in chain([first], images):
                ffmpeg.stdin.write(image.tobytes())
        if ffmpeg.wait():
            log.seek(0)
            reason = log.read().decode("utf-8", "replace").strip()
            raise InputError(f"ffmpeg could not write {file.name}: {reason}")
