"""Playing on a Dask cluster. Dask finds the machines and carries messages; it schedules nothing."""

from importlib.util import find_spec

from croupier.errors import InputError

if not find_spec("distributed"):
    raise InputError("a cluster needs Dask: pip install distributed")
