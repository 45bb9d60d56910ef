from sandbox_fixtures import make_image, need_image, python_image  # noqa: F401
