"""Clips in the command, in Python and behind fpie's names. FFmpeg's programs judge the files."""

import json
import os
import shutil
import signal
import subprocess

import numpy as np
import pytest
from conftest import PROGRAMS, command, disc, noise
from numpy.testing import assert_allclose, assert_array_equal

import weft
from weft.fpie import video

needs_ffmpeg = pytest.mark.skipif(
    not (
        shutil.which("ffmpeg")
        and (PROGRAMS / "../lib/weft/formats/libweft_avformat.so").exists()
    ),
    reason="it needs FFmpeg's programs and libraries",
)

SOURCE = noise(24, 24, 3, dtype="uint8", seed=1) // 4 + 90
MASK = np.uint8(255) * disc(24, 9)
FRAMES = noise(6, 48, 64, 3, dtype="uint8", seed=2) // 2 + 60
BLEND = ("poisson", "-s", "source.png", "-m", "mask.png")
TAGS = "-color_primaries bt470bg -color_trc gamma28 -colorspace bt709"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    weft.write("source.png", SOURCE)
    weft.write("mask.png", MASK)


def ffmpeg(line):
    return subprocess.run(
        ["ffmpeg", "-v", "error", *line.split()], capture_output=True, check=True
    ).stdout


def record(name, options="", seconds=1):
    ffmpeg(
        f"-f lavfi -i testsrc2=96x64:30000/1001 -f lavfi -i sine -t {seconds} {options} {name}"
    )


def streams(name):
    line = f"ffprobe -v error -count_packets -show_streams -of json {name}"
    return json.loads(subprocess.check_output(line.split()))["streams"]


def decoded(name, shape=(64, 96, 3), pixels="rgb24"):
    raw = ffmpeg(
        f"-i {name} -vsync 0 -sws_flags neighbor+accurate_rnd+full_chroma_int -pix_fmt {pixels} -f rawvideo -"
    )
    return np.frombuffer(raw, np.uint8).reshape(-1, *shape).astype(int)


def succeeds(*words, **keywords):
    done = command(*words, **keywords)
    assert done.returncode == 0, done.stderr
    return done


def test_each_frame_of_an_array_or_an_iterator_is_blended():
    alone = np.array([weft.poisson(SOURCE, MASK, frame) for frame in FRAMES], int)
    assert_allclose(weft.poisson(SOURCE, MASK, FRAMES), alone, atol=1)
    lazily = weft.poisson(SOURCE, MASK, iter(FRAMES))
    weft.poisson(SOURCE, MASK, FRAMES[0])  # It must not take the iterator's operation.
    assert_allclose(list(lazily), alone, atol=1)
    assert_allclose(weft.tile(FRAMES)[4], weft.tile(FRAMES[4]).astype(int), atol=1)


def test_a_mask_that_is_a_clip_may_be_empty_or_end_early():
    masks = np.array([MASK, 0 * MASK, np.roll(MASK, 2, 1)])
    with pytest.warns(weft.WeftWarning, match="ends after 3 frames"):
        result = weft.poisson(SOURCE, masks, FRAMES)
    assert_array_equal(result[1], FRAMES[1])
    assert_allclose(
        result[5], weft.poisson(SOURCE, masks[2], FRAMES[5]).astype(int), atol=1
    )
    with pytest.raises(ValueError, match="the mask is empty"):
        weft.poisson(SOURCE, masks[1], FRAMES)


def test_steady_damps_flicker_and_leaves_no_seam():
    levels = np.uint8([100, 140] * 8)
    frames = np.broadcast_to(levels[:, None, None, None], (16, 201, 201, 3))
    source, mask = np.zeros((201, 201), np.uint8), disc(201, 90)
    plain, steady = (
        weft.poisson(source, mask, frames, steady=on) for on in (False, True)
    )
    assert np.ptp(plain[8:, 100, 100, 0]) == 40
    assert np.abs(np.diff(steady[:, 100, 100, 0].astype(int))).max() <= 4
    assert np.abs(steady[:, 100, 11, 0] - levels.astype(int)).max() <= 5


def test_a_sequence_along_a_track_keeps_its_numbers():
    for number, frame in enumerate(FRAMES, 1001):
        weft.write(f"in/a.{number}.png", frame)
    with open("track.csv", "w") as file:
        file.write("Frame;X;Y;score\n0;0;0;0,9\n4;32;8;0,8\n5;200;8;0\n")
    succeeds(*BLEND, "-t", "in/a.%04d.png", "--track", "track.csv", "-o", "out/%d.png")
    assert sorted(os.listdir("out")) == [f"{n}.png" for n in range(1001, 1007)]
    result = list(weft.read_frames("out/%d.png"))
    assert_allclose(
        result[2], weft.poisson(SOURCE, MASK, FRAMES[2], at=(16, 4)).astype(int), atol=1
    )
    assert_array_equal(result[5], FRAMES[5])


@pytest.mark.parametrize(
    ("track", "message"),
    [
        ("a,b\n1,2\n3,4\n", "named x or y"),
        ("frame,x,y\n2,0,0\n1,5,5\n", "must rise"),
        ("x,y,scale\n1,2,1\n3,4,0\n", "has a scale of 0 at frame 1"),
    ],
)
def test_a_bad_track_is_refused(track, message):
    weft.write_frames("%d.png", FRAMES)
    with open("track.csv", "w") as file:
        file.write(track)
    done = command(*BLEND, "-t", "%d.png", "--track", "track.csv", "-o", "out/%d.png")
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert not os.path.exists("out")


@pytest.mark.parametrize(
    "track",
    ["0,0\n8,2\n16,4\n", "x,y\n0,0\n,\n16,4\n", "Frame No,x,y\n0,0,0\n2,16,4\n"],
)
def test_tracks_as_people_save_them(track):
    weft.write_frames("%d.png", FRAMES[:3])
    with open("track.csv", "w") as file:
        file.write(track)
    succeeds(*BLEND, "-t", "%d.png", "--track", "track.csv", "-o", "out/%d.png")
    expected = weft.poisson(SOURCE, MASK, FRAMES[1], at=(8, 2))
    assert_allclose(weft.read("out/2.png"), expected.astype(int), atol=1)


def test_a_matte_that_fades_in_does_not_flash():
    mattes = np.array([MASK // 255 * level for level in (1, 2, 255)])
    result = weft.poisson(SOURCE, mattes, FRAMES[:3], matte=True).astype(int)
    assert np.abs(result - FRAMES[:3]).max(axis=(1, 2, 3))[:2].max() <= 2
    assert np.abs(result[2] - FRAMES[2]).max() > 30
    erased = np.array([np.dstack([MASK] * 3 + [0 * MASK])] * 2)
    assert_array_equal(weft.poisson(SOURCE, erased, FRAMES[:2], matte=True), FRAMES[:2])
    faint = weft.poisson(SOURCE, MASK.astype(np.uint16), FRAMES[0], matte=True)
    assert_allclose(faint, FRAMES[0].astype(int), atol=1)


def test_patterns_that_differ_in_their_digits():
    for number, frame in enumerate(FRAMES[:2], 999):
        weft.write(f"{number:04}.png", frame)
    done = command(*BLEND, "-t", "%04d.png", "-o", "%d.png")
    assert (done.returncode, "while it is read" in done.stderr) == (2, True)
    assert_array_equal(weft.read("1000.png"), FRAMES[1])
    assert "'0999.png'" in succeeds(*BLEND, "-t", "%d.png", "-o", "out/%d.png").stderr


def test_a_bad_frame_keeps_those_before_it():
    weft.write_frames("%d.png", FRAMES)
    os.truncate("4.png", 200)
    done = command(*BLEND, "-t", "%d.png", "-o", "out/%d.png")
    assert done.returncode == 2
    assert "has its first 3 frames" in done.stderr
    assert "4.png" in done.stderr
    assert len(os.listdir("out")) == 3


@needs_ffmpeg
def test_sound_rate_and_tags_are_kept():
    record("in.mp4", f"-pix_fmt yuv420p {TAGS}")
    succeeds(*BLEND, "-t", "in.mp4", "--at", "30,20", "-o", "out.mp4")
    keys = "codec_name r_frame_rate duration nb_read_packets pix_fmt color_space color_transfer color_primaries"
    for ours, theirs in zip(streams("out.mp4"), streams("in.mp4"), strict=True):
        assert [ours.get(key) for key in keys.split()] == [
            theirs.get(key) for key in keys.split()
        ]
    assert ffmpeg("-i out.mp4 -vn -f s16le -") == ffmpeg("-i in.mp4 -vn -f s16le -")
    expected = weft.poisson(
        SOURCE, MASK, decoded("in.mp4").astype(np.uint8), at=(30, 20)
    )
    assert np.abs(decoded("out.mp4") - expected).mean() < 2.5


@needs_ffmpeg
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", "-pix_fmt yuv420p -vf setfield=bff -flags ildct+ilme"),
        ("a.mp4", "-c:v libx264rgb -c:a flac -strict experimental"),
        ("a.mov", "-c:v prores -profile:v 3 -timecode 01:02:03:04"),
        ("a.mov", "-c:v dnxhd -profile:v dnxhr_sq -pix_fmt yuv422p -s 256x128"),
        ("a.ts", "-c:v libx264 -pix_fmt yuv420p"),
        ("a.avi", "-c:v rawvideo -pix_fmt bgr24"),
        ("a.y4m", "-pix_fmt yuv420p"),
    ],
)
def test_the_kind_of_video_is_kept(name, options):
    record(name, options, 0.2)
    succeeds(*BLEND, "-t", name, "-o", f"out/{name}")
    ours, theirs = streams(f"out/{name}")[0], streams(name)[0]
    for key in ("codec_name", "profile", "pix_fmt", "field_order", "nb_read_packets"):
        assert ours.get(key) == theirs.get(key), key
    assert ours.get("tags", {}).get("timecode") == theirs.get("tags", {}).get(
        "timecode"
    )


@needs_ffmpeg
@pytest.mark.parametrize(("name", "codec"), [("a.webm", "vp9"), ("a.mov", "prores")])
def test_alpha_that_begins_later_is_kept(name, codec):
    alphas = np.full((3, 48, 64, 1), 255, np.uint8)
    alphas[1:, 32:] = 0
    weft.write_frames(name, np.concatenate([FRAMES[:3], alphas], 3), codec=codec)
    succeeds(*BLEND, "-t", name, "-o", f"out/{name}")
    frames = np.array(list(weft.read_frames(f"out/{name}")))
    assert_allclose(
        frames[..., 3:] / np.iinfo(frames.dtype).max, alphas / 255, atol=0.1
    )


@needs_ffmpeg
def test_joined_recordings_and_a_piped_video_are_whole():
    record("part.ts", "-preset ultrafast")
    with open("part.ts", "rb") as part, open("in.ts", "wb") as joined:
        joined.write(part.read() * 2)
    succeeds(*BLEND, "-t", "in.ts", "-o", "out.mp4")
    for stream in streams("out.mp4"):
        assert float(stream["duration"]) == pytest.approx(2, abs=0.15)
    with open("in.avi", "wb") as piped:
        piped.write(ffmpeg("-i part.ts -an -f avi -"))
    assert len(list(weft.read_frames("in.avi"))) == 30


@needs_ffmpeg
def test_a_frame_of_another_size_keeps_those_before_it():
    with (
        pytest.raises(ValueError, match="frame 3 has another size"),
        pytest.warns(weft.WeftWarning, match="first 2"),
    ):
        weft.write_frames("cut.mp4", [*FRAMES[:2], FRAMES[2, :32]])
    assert len(decoded("cut.mp4", (48, 64, 3))) == 2


@needs_ffmpeg
@pytest.mark.parametrize("pixels", ["yuv420p", "yuv422p10le", "yuv444p", "bgr0"])
def test_a_lossless_video_changes_only_in_the_patch(pixels):
    record("in.mkv", f"-c:v ffv1 -pix_fmt {pixels} {TAGS * ('yuv' in pixels)}", 0.2)
    succeeds(*BLEND, "-t", "in.mkv", "--at", "30,20", "-o", "out.mkv")
    assert streams("out.mkv")[0]["pix_fmt"] == pixels
    frames = np.array(list(weft.read_frames("in.mkv")))
    to_bytes = 255 / np.iinfo(frames.dtype).max
    assert np.abs(frames * to_bytes - decoded("in.mkv")).mean() < 0.6

    before, after = decoded("in.mkv"), decoded("out.mkv")
    expected = weft.poisson(SOURCE, MASK, frames, at=(30, 20)) * to_bytes
    error = (after - expected)[:, 26:38, 36:48]
    assert np.abs(error.mean(axis=(0, 1, 2))).max() < 1
    after[:, 20:44, 30:54] = before[:, 20:44, 30:54]
    assert_array_equal(after, before)


@needs_ffmpeg
def test_a_phones_video_is_edited_upright_and_keeps_its_uneven_times():
    record(
        "flat.mp4",
        "-an -vf setpts=N*(N+5)/100/TB -vsync passthrough -enc_time_base 1/600 -pix_fmt yuv420p",
    )
    ffmpeg("-i flat.mp4 -c copy -metadata:s:v rotate=270 in.mp4")
    upright = decoded("in.mp4", (96, 64, 3))
    assert np.abs(next(weft.read_frames("in.mp4")) - upright[0]).mean() < 1
    succeeds(*BLEND, "-t", "in.mp4", "--at", "5,70", "-o", "out.mp4")
    expected = weft.poisson(SOURCE, MASK, upright.astype(np.uint8), at=(5, 70))
    assert np.abs(decoded("out.mp4", (96, 64, 3)) - expected).mean() < 3
    line = "ffprobe -v error -show_entries frame=pts_time -of default=nw=1:nk=1"
    times = [
        subprocess.check_output([*line.split(), name]) for name in ("in.mp4", "out.mp4")
    ]
    assert times[0] == times[1]


@needs_ffmpeg
def test_source_and_mask_may_be_videos():
    masks = [np.dstack([MASK * (n % 2)] * 3) for n in range(6)]
    weft.write_frames("masks.mp4", masks)
    weft.write_frames("sources.mkv", [SOURCE] * 6, codec="ffv1", fps=30)
    weft.write("target.png", FRAMES[0])
    succeeds(
        "poisson",
        "-s",
        "sources.mkv",
        "-m",
        "masks.mp4",
        "-t",
        "target.png",
        "-o",
        "%d.png",
    )
    assert_array_equal(weft.read("5.png"), FRAMES[0])
    assert_allclose(
        weft.read("6.png"), weft.poisson(SOURCE, MASK, FRAMES[0]).astype(int), atol=1
    )


@needs_ffmpeg
@pytest.mark.parametrize("name", ["in.mp4", "in.mkv", "in.avi"])
def test_a_truncated_video_keeps_its_frames_and_replaces_nothing(name):
    record(name, "-an -g 5 -movflags faststart", 3)
    os.truncate(name, os.path.getsize(name) * 2 // 3)
    for kept in ("out.mp4", "out.partial.mp4"):
        done = command(*BLEND, "-t", name, "-o", "out.mp4")
        count = int(streams(kept)[0]["nb_read_packets"])
        assert (done.returncode, 30 < count < 80) == (2, True)
        assert f"'{kept}' has its first {count} frames" in done.stderr
        assert "truncated" in done.stderr


@needs_ffmpeg
def test_ctrl_c_leaves_a_video_that_plays(monkeypatch):
    record("in.mkv", "-preset ultrafast -c:a mp2", 20)
    words = [*BLEND, "-t", "in.mkv", "-o", "out.mkv", "--method", "grid", "-n", "20000"]
    monkeypatch.setenv("WEFT_LOG_SECONDS", "0.1")
    with subprocess.Popen(
        [PROGRAMS / "weft", *words], stderr=subprocess.PIPE, text=True
    ) as run:
        assert any(", frames " in line for line in run.stderr)
        run.send_signal(signal.SIGINT)
        assert "the clip is cut short" in run.stderr.read()
    assert run.returncode == 130
    assert 0 < len(decoded("out.mkv")) < 590


@needs_ffmpeg
@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("-t in.mp4 -o out.mp4 --codec h267", "no video encoder for the codec 'h267'"),
        ("-t in.mp4 -o out.webm", "cannot hold the input's sound (aac)"),
        ("-t in.mp4 -o out.mp4 --fps 10", "the sound would not fit"),
        ("-t in.mp4 -o out.png", "the result is a clip"),
        ("-t source.png -o out.mp4", "no input is a video"),
        ("-t in.mp4 -o in.mp4", "while it is read"),
        ("-t odd.avi -o out.mp4", "no decoder for its codec, QQQQ"),
        ("-t list.mp4 -o out.mp4", "it is no video"),
        ("-t none/%03d.png -o out.mp4", "no file has that name"),
        ("-t clear%d.png -o out.mp4", "would lose transparency"),
    ],
)
def test_refusals_name_their_cause_and_write_nothing(words, message):
    if "in.mp4" in words or "list" in words:
        record("in.mp4", "-preset ultrafast", 0.1)
    if "odd" in words:
        record("odd.avi", "-an -c:v mpeg4", 0.1)
        with open("odd.avi", "rb+") as file:
            content = file.read().replace(b"FMP4", b"QQQQ")
            file.seek(0)
            file.write(content)
    with open("list.mp4", "w") as file:
        file.write("ffconcat version 1.0\nfile in.mp4\n")
    weft.write("clear1.png", np.dstack([FRAMES[0], FRAMES[1, ..., 0]]))
    before = sorted(os.listdir())
    done = command(*BLEND, *words.split())
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1), done.stderr
    assert message in done.stderr
    assert sorted(os.listdir()) == before


@needs_ffmpeg
def test_memory_does_not_grow_with_length():
    def peak(seconds):
        name = f"{seconds}.avi"
        ffmpeg(
            f"-f lavfi -i color=s=320x240:r=100 -f lavfi -i sine -t {seconds} -c:a pcm_s16le {name}"
        )
        run = subprocess.Popen([PROGRAMS / "weft", *BLEND, "-t", name, "-o", "out.avi"])
        _, status, usage = os.wait4(run.pid, 0)
        run.returncode = status
        assert status == 0
        return usage.ru_maxrss

    assert peak(10) < peak(1) + 10_000  # In KB. The further frames would take 200,000.


@needs_ffmpeg
def test_python_writes_frames_like_another_video():
    record("in.mp4", TAGS, 0.5)
    frames = weft.read_frames("in.mp4")
    assert frames.fps == pytest.approx(29.97, 1e-4)
    assert (
        weft.write_frames("out.mov", weft.poisson(SOURCE, MASK, frames), like="in.mp4")
        == 15
    )
    picture, sound = streams("out.mov")
    assert (picture["r_frame_rate"], picture["color_transfer"]) == (
        "30000/1001",
        "bt470bg",
    )
    assert sound["codec_name"] == "aac"

    def failing():
        yield from FRAMES[:2]
        raise KeyError("own")

    with (
        pytest.raises(KeyError, match="own"),
        pytest.warns(weft.WeftWarning, match="first 2"),
    ):
        weft.write_frames("cut.mp4", failing())


@needs_ffmpeg
def test_fpies_video_command_and_functions_agree():
    weft.write_frames("target.mkv", FRAMES, codec="ffv1", fps=25)
    weft.write_frames("source.mkv", [SOURCE, SOURCE[::-1]], codec="ffv1")
    options = video.BlendOptions(iterations=2000, backend="gcc")
    places = {"mask_on_tgt": (5, 9), "options": options}
    sources = [SOURCE, SOURCE[::-1]] * 3
    expected = list(video.blend_frames(sources, MASK, FRAMES[:5], **places))
    assert_array_equal(
        expected[1], video.blend_frame(SOURCE[::-1], MASK, FRAMES[1], **places)
    )

    line = "-s source.mkv -m mask.png -t target.mkv -h1 5 -w1 9 -n 2000 -b gcc"
    more = "-o new/a.mkv --fourcc FFV1 --max-frames 5 --loop-source"
    done = succeeds(*line.split(), *more.split(), program="weft-fpie-video")
    assert (
        done.stdout == "Successfully wrote 5 frames (64x48 @ 25.00 FPS) to new/a.mkv\n"
    )
    assert_array_equal(decoded("new/a.mkv", (48, 64, 3)), expected)
    result = video.blend_video(
        "source.mkv", "target.mkv", "b.mkv", "mask.png", None, "FFV1", 5, True, **places
    )
    assert result == video.VideoBlendResult("b.mkv", 5, 25, (64, 48))
    assert_array_equal(decoded("b.mkv", (48, 64, 3)), expected)

    for name, codec in (("c.mp4", "mpeg4"), ("c.avi", "mjpeg")):
        done = succeeds(
            *line.split(), "-o", name, "--fps", 12.5, program="weft-fpie-video"
        )
        assert done.stdout.startswith("Successfully wrote 2 frames (64x48 @ 12.50 FPS)")
        assert (streams(name)[0]["codec_name"], streams(name)[0]["r_frame_rate"]) == (
            codec,
            "25/2",
        )


@needs_ffmpeg
def test_fpies_video_errors():
    weft.write_frames("target.mp4", FRAMES)
    for words, status in (
        ("-s source.png -t target.mp4", 2),
        ("-s source.png -t none.mp4 -o a.mp4", 1),
        ("-s source.png -t target.mp4 -o a.mp4 -m none.png", 2),
        ("-s source.png -t target.mp4 -o a.mp4 -p 5", 2),
    ):
        assert command(*words.split(), program="weft-fpie-video").returncode == status
    with pytest.raises(FileNotFoundError):
        video.blend_video("source.png", "none.mp4", "a.mp4")
    with pytest.raises(RuntimeError, match="QQQQ"):
        video.blend_video(
            "source.png",
            "target.mp4",
            "a.mp4",
            fourcc="QQQQ",
            options=video.BlendOptions(iterations=1),
        )
    with pytest.raises(ValueError, match="mpi"):
        video.create_processor(video.BlendOptions(backend="mpi"))
    assert not os.path.exists("a.mp4")
