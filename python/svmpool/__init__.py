"""scikit-learn's support vector machines on svmpool's solver, and a client of its service."""

from ._abi import library as _library
from .classifiers import SVC, NuSVC
from .client import Client
from .errors import Error, InputError, JobError, ServiceWarning, UnreachableError
from .linear import LinearSVC, LinearSVR
from .one_class import OneClassSVM
from .regressors import SVR, NuSVR
from .saved import SavedModel, load

__all__ = ["SVC", "NuSVC", "SVR", "NuSVR", "OneClassSVM", "LinearSVC", "LinearSVR", "Client",
           "load", "SavedModel", "Error", "InputError", "JobError", "UnreachableError",
           "ServiceWarning"]
__version__: str = _library.svmpool_version().decode()
