"""What a power loss takes from a file, and what it leaves."""

import pytest
from disk_stories import SCRIBE, START, do, replay, restart

POWER_LOSS = {"kind": "power_loss"}

# Each begins with `fd` open on `f`, which holds a synced "abcdef", and is at its end.
CASES = {
    "append": ("os.write(fd, b'gh')", "abcdef"),
    "append_mode": ("put('f', b'gh', os.O_APPEND)", "abcdef"),
    "overwrite": ("os.pwrite(fd, b'XY', 2); os.pwrite(fd, b'1234', 1); os.pwrite(fd, b'long tail', 4)", "abcdef"),
    "vectors": ("os.lseek(fd, 1, 0); os.writev(fd, [b'X', b'Y']); os.pwritev(fd, [b'Z', b'Z'], 4)", "abcdef"),
    "truncate": ("os.ftruncate(fd, 4); os.truncate('f', 1)", "abcdef"),
    "open_truncating": ("put('f', b'new', os.O_TRUNC)", "abcdef"),
    "through_a_symlink": ("os.symlink('f', 'l'); put(os.path.abspath('l'), b'new', os.O_TRUNC)", "abcdef"),
    "grow": ("os.posix_fallocate(fd, 0, 100)", "abcdef"),
    "punch_a_hole": ("assert libc.fallocate(fd, 3, ctypes.c_long(1), ctypes.c_long(3)) == 0", "abcdef"),
    "copy": ("g = put('g', b'XYZ'); os.copy_file_range(g, fd, 2, 0, 1); os.sendfile(fd, g, 0, 3)", "abcdef"),
    "child": ("subprocess.run('echo more >> f; echo other > f', shell=True)", "abcdef"),
    "read_only_by_now": ("os.chmod('f', 0o400); os.pwrite(fd, b'XY', 0)", "abcdef"),
    "close_is_no_sync": ("os.write(fd, b'gh'); os.close(fd)", "abcdef"),
    "folder_sync_is_no_sync": ("os.write(fd, b'gh'); os.fsync(os.open('.', 0))", "abcdef"),
    "synced": ("os.write(fd, b'gh'); os.fdatasync(fd); os.write(fd, b'ij')", "abcdefgh"),
    "synced_truncation": ("os.ftruncate(fd, 2); os.fsync(fd); os.pwrite(fd, b'XYZ', 0)", "ab"),
    "other_descriptor": ("os.write(fd, b'gh'); os.fsync(os.open('f', os.O_RDONLY))", "abcdefgh"),
    "other_name": ("os.write(fd, b'gh'); os.link('f', 'g'); os.fsync(os.open('g', os.O_RDONLY))", "abcdefgh"),
    "syncfs": ("os.write(fd, b'gh'); libc.syncfs(fd)", "abcdefgh"),
    "o_sync": ("put('f', b'gh', os.O_SYNC | os.O_APPEND)", "abcdefgh"),
    "o_sync_truncating": ("put('f', b'new', os.O_DSYNC | os.O_TRUNC)", "new"),
    "o_sync_covers_only_itself": ("os.pwrite(fd, b'1234567', 0); put('f', b'XY', os.O_SYNC)", "XYcdef"),
    "rwf_dsync": ("os.pwrite(fd, b'1234', 0); os.pwritev(fd, [b'XY'], 1, os.RWF_DSYNC)", "aXYdef"),
    "rename_over_synced": ("put('g', b'new', sync=True); os.rename('g', 'f')", "new"),
    "rename_over_unsynced": ("put('g', b'new'); os.rename('g', 'f')", ""),
    "deleted": ("os.write(fd, b'gh'); os.unlink('f')", None),
    "made_again": ("os.pwrite(fd, b'X', 0); os.close(fd); os.unlink('f'); put('f', b'new')", ""),
    "mapping": ("m = mmap.mmap(fd, 6); m[:2] = b'XY'", "abcdef"),
    "mapping_synced": ("m = mmap.mmap(fd, 6); m[:2] = b'XY'; m.flush(); m[4:] = b'ZZ'", "XYcdef"),
    "mapping_made_writable": (
        "libc.mmap.restype = ctypes.c_void_p; at = libc.mmap(None, 6, 1, 1, fd, ctypes.c_long(0));"
        "libc.mprotect(ctypes.c_void_p(at), 6, 3); ctypes.memmove(at, b'XY', 2)",
        "abcdef",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_file_goes_back_to_its_last_sync(tmp_path, case):
    code, left = CASES[case]
    replay(tmp_path, POWER_LOSS, [do("fd = put('f', b'abcdef', sync=True)"), do(code), START, restart(f=left)])


def test_unsynced_data_outlasts_a_crash_and_is_still_unsynced(tmp_path):
    crash = [{"fault": "crash"}, {"clear": "crash", "expect": {"state": {"f": "abc"}}}]
    replay(tmp_path, POWER_LOSS, [do("put('f', b'abc')"), *crash, START, restart(f="")])


@pytest.mark.parametrize(
    ("aim", "f", "g"), [({"match": "g*"}, "one", ""), ({"after": 1}, "one", ""), ({"times": 1}, "", "two")]
)
def test_it_can_be_aimed_at_some_files(tmp_path, aim, f, g):
    replay(tmp_path, POWER_LOSS | aim, [do("put('f', b'one'); put('g', b'two')"), START, restart(f=f, g=g)])


def test_files_outside_the_folder_are_left_alone(tmp_path):
    code = f"os.symlink('{tmp_path}/outside-' + side, 'f'); put('f', b'kept')"
    replay(tmp_path, POWER_LOSS, [do(code), START, restart(f="kept")])


@pytest.mark.parametrize(("wait", "left"), [("59m", ""), ("61m", "abc")])
def test_virtual_time_decides_whether_an_hourly_sync_came_first(tmp_path, wait, left):
    flush = "import threading, time; threading.Thread(target=lambda: (time.sleep(3600), os.fsync(fd))).start()"
    events = [do(f"fd = put('f', b'abc'); {flush}"), {"wait": wait}, START, restart(f=left)]
    replay(tmp_path, POWER_LOSS, events, service=SCRIBE | {"virtual_time": True})
