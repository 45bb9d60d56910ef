from hosting import browser, new_page  # noqa: F401
from sandbox_fixtures import need_image, python_image  # noqa: F401
from store.conftest import db  # noqa: F401
