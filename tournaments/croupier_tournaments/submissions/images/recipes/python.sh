# Wheels for the Python of the image, whichever Python runs this.
"${PYTHON:-python3}" -m pip install --quiet --disable-pip-version-check --no-compile \
    --no-warn-conflicts --python-version 3.11 --only-binary :all: \
    --target "$OUT/packages" --requirement ../requirements.txt
