"""What a student's process may do: the files it may read, and its system calls."""

import ctypes
import errno
import fcntl
import mimetypes
import os
import resource
import signal
import socket
import struct
import sys
import sysconfig
import tempfile
import termios
from collections.abc import Collection, Iterator
from pathlib import Path

import pyseccomp

import regression_language
import regression_tutor

from . import landlock, resources

Rule = tuple[str, int]  # A path, and the rights on it.

_PRIVATE_PACKAGES = ("regression_course", "regression_helpers", "regression_marking", "regression_practice")
_SYSTEM = """
/usr/lib /usr/lib64 /lib /lib64 /etc/ld.so.cache
/usr/share/fonts /usr/share/zoneinfo /etc/localtime /dev/urandom /sys/devices/system/cpu
"""

# Computing, threads and files. Absent on purpose: the network, new processes, signals, tracing, and the
# changes to a file's mode, owner and dates, which Landlock does not govern.
_SYSTEM_CALLS = """
read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 pipe pipe2
flock ftruncate fsync fdatasync getdents getdents64
stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 umask sendfile
brk mmap munmap mremap mprotect madvise mbind membarrier futex set_robust_list rseq set_tid_address
rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack setitimer getitimer alarm pause restart_syscall
clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage getrandom
poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait sendto recvfrom getsockname
getpid getppid gettid getuid geteuid getgid getegid uname sysinfo getrlimit getcpu sched_getaffinity
sched_yield exit exit_group
"""
_CLONE_THREAD, _PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS, _CAPABILITIES_V3 = 0x10000, 1, 38, 0x20080522
_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, _BYTES_PER_INSTRUCTION = 22, 2, 8
_AS_A_TREE = 2  # The kernel loads a binary tree of rules three times as fast as a list.
_SOCKET_TYPE = 0xF  # The other bits are flags.
_NULL = (os.devnull, landlock.USE_FILE)
MOST_OPEN_FILES = 64  # Deleted files that stay open escape the limit on the scratch folder.


def _around(path: Path, private: Collection[Path], holders: Collection[Path]) -> Iterator[Rule]:
    """Rules that open `path` but nothing private under it. Landlock can only allow, so they go around.

    `holders` are the folders that hold something private.
    """
    if path in private or not path.exists():
        return
    if path not in holders:
        yield str(path), landlock.READ_TREE if path.is_dir() else landlock.READ_FILE
        return
    yield str(path), landlock.READ_DIR
    for entry in path.iterdir():
        if not entry.is_symlink():
            yield from _around(entry, private, holders)


def _libraries() -> set[Path]:
    packages = [path for path in sys.path if Path(path).name in ("site-packages", "dist-packages")]
    python = [sysconfig.get_path("stdlib"), f"{sys.base_prefix}/lib", f"{sys.prefix}/lib", *packages]
    python.append(os.environ["MPLCONFIGDIR"])
    ours = [*regression_language.__path__, *regression_tutor.__path__]
    return {Path(path).resolve() for path in [*python, *_SYSTEM.split(), *mimetypes.knownfiles, *ours]}


def _public(libraries: set[Path], course_root: Path, home: Path) -> set[Rule]:
    private = [course_root.resolve(), home.resolve()]
    for root in libraries:
        for folder in (root, *root.glob("*-packages"), *root.glob("python*/*-packages")):
            private += [folder / name for name in _PRIVATE_PACKAGES if (folder / name).exists()]
    holders = {folder for secret in private for folder in secret.parents}
    return {rule for root in libraries for rule in _around(root, set(private), holders)}


def _system_call_filter() -> bytes:
    """As the kernel takes it, so that no student's process has to compile it."""
    rules = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.EPERM))
    rules.set_attr(pyseccomp.Attr.CTL_OPTIMIZE, _AS_A_TREE)
    for name in _SYSTEM_CALLS.split():
        rules.add_rule(pyseccomp.ALLOW, name)
    # Truncating takes a mode that writes, which Landlock then checks. Its early versions check no other.
    for name, flags in (("open", 1), ("openat", 2)):
        for mask, value in ((os.O_TRUNC, 0), (os.O_ACCMODE, os.O_WRONLY), (os.O_ACCMODE, os.O_RDWR)):
            rules.add_rule(pyseccomp.ALLOW, name, pyseccomp.Arg(flags, pyseccomp.MASKED_EQ, mask, value))
    rules.add_rule(
        pyseccomp.ALLOW, "clone", pyseccomp.Arg(0, pyseccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD)
    )
    rules.add_rule(
        pyseccomp.ERRNO(errno.ENOSYS), "clone3"
    )  # Its flags cannot be read; libc falls back on clone.
    rules.add_rule(pyseccomp.ALLOW, "prlimit64", pyseccomp.Arg(2, pyseccomp.EQ, 0))
    # asyncio needs a pair of sockets. Unlike a datagram, a stream reaches nothing but its other end.
    stream = pyseccomp.Arg(1, pyseccomp.MASKED_EQ, _SOCKET_TYPE, socket.SOCK_STREAM)
    rules.add_rule(pyseccomp.ALLOW, "socketpair", pyseccomp.Arg(0, pyseccomp.EQ, socket.AF_UNIX), stream)
    locks = (fcntl.F_GETLK, fcntl.F_SETLK, fcntl.F_SETLKW)  # For SQLite.
    for command in (
        fcntl.F_GETFD,
        fcntl.F_SETFD,
        fcntl.F_GETFL,
        fcntl.F_SETFL,
        fcntl.F_DUPFD_CLOEXEC,
        *locks,
    ):
        rules.add_rule(pyseccomp.ALLOW, "fcntl", pyseccomp.Arg(1, pyseccomp.EQ, command))
    for command in (termios.TCGETS, termios.FIOCLEX, termios.FIONBIO):
        rules.add_rule(pyseccomp.ALLOW, "ioctl", pyseccomp.Arg(1, pyseccomp.EQ, command))
    with tempfile.TemporaryFile() as program:
        rules.export_bpf(program)
        program.seek(0)
        return program.read()


class Policy:
    """Landlock's layers add up. Going around what is private takes hundreds of rules, so the template takes
    that layer on itself, once. Each student's process then adds a short one, for its own folder alone.
    """

    def __init__(self, course_root: Path, home: Path) -> None:
        libraries = _libraries()
        self._public = _public(libraries, course_root, home)
        self._whole = [rule for root in libraries for rule in _around(root, [], [])]
        self._calls = ctypes.create_string_buffer(program := _system_call_filter())
        self._filter = struct.pack(
            "HP", len(program) // _BYTES_PER_INSTRUCTION, ctypes.addressof(self._calls)
        )

    def confine_template(self, scratch: str) -> None:
        landlock.checked(landlock.libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
        own = [(scratch, landlock.USE_TREE), (str(Path(scratch).parent), landlock.REMOVE_DIR), _NULL]
        landlock.restrict([*self._public, *own, ("/proc", landlock.READ_FILE)])

    def confine_student(self, scratch: str) -> None:
        """For good, in a process forked from the confined template."""
        resources.lower(resource.RLIMIT_NOFILE, MOST_OPEN_FILES)
        # threadpoolctl, which scikit-learn uses, lists the loaded libraries from the process's own map.
        own = [(scratch, landlock.USE_TREE), _NULL, ("/proc/self/maps", landlock.READ_FILE)]
        landlock.restrict([*self._whole, *own])
        libc = landlock.libc
        landlock.checked(libc.capset(struct.pack("=Ii", _CAPABILITIES_V3, 0), bytes(24)))
        landlock.checked(libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0))
        landlock.checked(libc.prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, self._filter, 0, 0))
