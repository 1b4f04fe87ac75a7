"""The cause of a failure in the system or in a library, whose own words are always English."""

import errno

from rosenblatt.language import current, tr, translatable

# By the names in `errno`, since not every system has every code.
SYSTEM_ERRORS = {
    "ENOENT": translatable("No such file or directory"),
    "EACCES": translatable("Permission denied"),
    "EPERM": translatable("Operation not permitted"),
    "EISDIR": translatable("Is a directory"),
    "ENOTDIR": translatable("Not a directory"),
    "EEXIST": translatable("File exists"),
    "ENOSPC": translatable("No space left on device"),
    "EDQUOT": translatable("Disk quota exceeded"),
    "EFBIG": translatable("File too large"),
    "EROFS": translatable("Read-only file system"),
    "ENAMETOOLONG": translatable("File name too long"),
    "ELOOP": translatable("Too many levels of symbolic links"),
    "EMFILE": translatable("Too many open files"),
    "EBUSY": translatable("Device or resource busy"),
    "EIO": translatable("Input/output error"),
    "EINVAL": translatable("Invalid argument"),
    "ENOMEM": translatable("Cannot allocate memory"),
    "EADDRINUSE": translatable("Address already in use"),
    "ECONNREFUSED": translatable("Connection refused"),
    "ECONNRESET": translatable("Connection reset by peer"),
    "ETIMEDOUT": translatable("Connection timed out"),
}
# `atomic` raises these, where the code alone would say only "Permission denied".
READ_ONLY = translatable("The file is read-only")
IN_USE = translatable("Access is denied. Close any program that has the file open")
_WINDOWS_IN_USE = (32, 33)  # a sharing violation, and a lock violation


def cause(error: OSError) -> str:
    """Return `strerror` in the current language, with no full stop."""
    if current() == "en":
        return error.strerror or str(error)
    if error.strerror in (READ_ONLY, IN_USE):
        return tr(error.strerror)
    if (windows_code := getattr(error, "winerror", None)) in _WINDOWS_IN_USE:
        return tr(IN_USE)
    name = errno.errorcode.get(error.errno or 0, "").removeprefix("WSA")  # Windows' sockets
    if name in SYSTEM_ERRORS:
        return tr(SYSTEM_ERRORS[name])
    code = windows_code or name or error.errno or type(error).__name__
    return tr("The system reported the error {code}", code=code)


def in_english(detail: str) -> str:
    """Return a library's words if messages are in English, and otherwise nothing."""
    return detail if current() == "en" else ""
