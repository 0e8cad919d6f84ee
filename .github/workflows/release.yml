# Pushing a tag such as v1.2.3 attaches the wheel to that release, and creates the release if need be.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  wheel:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Build the wheel
        run: python -m pip wheel --no-deps -w dist .
      - name: Check that it has the tag's version, and works outside the checkout
        run: |
          python -m pip install dist/gdreg-*.whl
          cd "$RUNNER_TEMP"
          test "$(gdreg --version)" = "gdreg ${GITHUB_REF_NAME#v}"
          gdreg fit wine_red "quality ~ alcohol" --plot fit.png
      - name: Attach it to the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          if gh release view "$GITHUB_REF_NAME" >/dev/null 2>&1; then
            gh release upload "$GITHUB_REF_NAME" dist/gdreg-*.whl
          else
            gh release create "$GITHUB_REF_NAME" dist/gdreg-*.whl --verify-tag \
              --notes "CHANGELOG.md lists the changes. docs/install.md says how to install the wheel."
          fi
