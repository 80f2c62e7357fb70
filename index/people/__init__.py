"""Name an archive's faces, find them by name, and erase them."""

from .corrections import correct_face, face_corrections, latest_face_correction, undo_face_correction
from .erasing import forget
from .hits import face_hit, face_picture
from .links import name_faces
from .listing import ListedFace, latest_faces
from .search import person_hits

__all__ = [
    "ListedFace",
    "correct_face",
    "face_corrections",
    "face_hit",
    "face_picture",
    "forget",
    "latest_face_correction",
    "latest_faces",
    "name_faces",
    "person_hits",
    "undo_face_correction",
]
