from dask_cluster import dask  # noqa: F401
from sandbox_fixtures import need_image, python_image  # noqa: F401
