name: Packages

on:
  workflow_dispatch:
    inputs:
      model:
        description: A catalog model to bundle in the desktop packages. With none, it is side-loaded.
        default: ""

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: windows, runner: windows-latest }
          - { target: macos, runner: macos-latest }
          - { target: linux, runner: ubuntu-22.04 }
          - { target: apk, runner: ubuntu-latest }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    defaults:
      run:
        shell: bash
    env:
      PYTHONUTF8: "1"
      # The device's processor is not the runner's.
      CMAKE_ARGS: -DGGML_NATIVE=OFF
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install what Flutter needs on Linux
        if: matrix.target == 'linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y clang lld ninja-build libgtk-3-dev libsecret-1-dev
      - run: python -m pip install . flet==1.0.5 flet-cli==1.0.5
      - name: Add the fonts
        run: |
          mkdir -p packaging/src/assets
          fonts="$(python -c "import matplotlib; print(matplotlib.get_data_path(), end='')")/fonts/ttf"
          cp "$fonts/DejaVuSans.ttf" "$fonts/LICENSE_DEJAVU" packaging/src/assets/
      - name: Bundle the model
        if: inputs.model != '' && matrix.target != 'apk'
        env:
          MODEL: ${{ inputs.model }}
        run: |
          edge-copilot models pull "$MODEL"
          cp "$(edge-copilot models path "$MODEL" | tr -d '\r')" sync/edge_sync/kit/Apache-2.0.txt packaging/src/assets/
      - run: flet build ${{ matrix.target }} packaging --yes --no-rich-output
      # An uploaded folder would lose its links and its permissions.
      - run: tar -cf ${{ matrix.target }}.tar -C packaging/build ${{ matrix.target }}
      - uses: actions/upload-artifact@v4
        with:
          name: edge-copilot-${{ matrix.target }}
          path: ${{ matrix.target }}.tar
