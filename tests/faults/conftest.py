from sandbox_fixtures import need_image, python_image  # noqa: F401
