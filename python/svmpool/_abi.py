"""The declarations of svmpool.h that the package uses."""

import ctypes
from ctypes import (POINTER, c_bool, c_char, c_char_p, c_double, c_int, c_size_t, c_uint, c_uint64,
                    c_void_p)
from pathlib import Path

INVALID, UNSOLVED, CANCELLED, NO_MEMORY, FAILED = range(1, 6)
FLOAT64, FLOAT32 = range(2)
INT32, INT64 = range(2)
NATIVE_FORMAT = 0


class Error(ctypes.Structure):
    _fields_ = [("status", c_int), ("code", c_char * 32), ("message", c_char * 384),
                ("advice", c_char * 256)]


class Matrix(ctypes.Structure):
    _fields_ = [("rows", c_size_t), ("columns", c_size_t), ("values", c_void_p),
                ("row_start", c_void_p), ("column", c_void_p), ("value_type", c_int),
                ("index_type", c_int)]


class Table(ctypes.Structure):
    _fields_ = [("rows", c_size_t), ("columns", c_size_t), ("names", POINTER(c_char_p)),
                ("cells", POINTER(c_char_p))]


class Progress(ctypes.Structure):
    _fields_ = [("stage", c_char_p), ("finished", c_uint64), ("total", c_uint64),
                ("iterations", c_uint64), ("gap", c_double)]


ProgressFunction = ctypes.CFUNCTYPE(c_bool, c_void_p, POINTER(Progress))


class Options(ctypes.Structure):
    _fields_ = [("threads", c_uint), ("progress", ProgressFunction), ("context", c_void_p),
                ("cancel", POINTER(c_int))]


class Parts(ctypes.Structure):
    _fields_ = [("type", c_int), ("kernel", c_int), ("degree", c_uint), ("gamma", c_double),
                ("coef0", c_double), ("classes", c_size_t), ("labels", c_void_p),
                ("class_start", c_void_p), ("vectors", Matrix), ("support", c_void_p),
                ("coefficients", c_void_p), ("rho", c_void_p), ("prob_a", c_void_p),
                ("prob_b", c_void_p), ("density_marks", c_void_p), ("weights", c_bool),
                ("label_names", POINTER(c_char_p)), ("log_target", c_bool)]


library = ctypes.CDLL(str(Path(__file__).with_name("libsvmpool.so")))


def declare(name: str, result: object, *arguments: object) -> None:
    function = getattr(library, name)
    function.restype, function.argtypes = result, arguments


declare("svmpool_train", c_void_p, POINTER(Matrix), c_void_p, c_void_p, c_char_p, POINTER(Options),
        POINTER(Error))
declare("svmpool_predict", c_bool, c_void_p, POINTER(Matrix), c_void_p, c_void_p, c_void_p,
        POINTER(Options), POINTER(Error))
declare("svmpool_predict_table", c_bool, c_void_p, POINTER(Table), c_void_p, c_void_p, c_void_p,
        POINTER(Options), POINTER(Error))
declare("svmpool_model_describe", c_void_p, c_void_p, POINTER(Error))
declare("svmpool_model_free", None, c_void_p)
declare("svmpool_model_report", c_char_p, c_void_p)
declare("svmpool_model_parts", POINTER(Parts), c_void_p)
declare("svmpool_model_to_bytes", c_void_p, c_void_p, c_int, POINTER(c_size_t), POINTER(Error))
declare("svmpool_model_from_bytes", c_void_p, c_char_p, c_size_t, POINTER(Error))
declare("svmpool_version", c_char_p)

free = ctypes.CDLL(None).free
free.restype, free.argtypes = None, [c_void_p]
