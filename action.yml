name: Install Oriel
description: Puts `oriel`, built without its window, on PATH, to test terminal programs and replay recordings

runs:
  using: composite
  steps:
    - name: Identify the source
      id: source
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action.sh" key >> "$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/oriel
        key: ${{ steps.source.outputs.key }}
    - name: Build
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action.sh" build "$RUNNER_TEMP/oriel"
    # It is saved now, because the usual step at the end of the job is skipped when a test fails.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/oriel
        key: ${{ steps.source.outputs.key }}
    - name: Put it on PATH
      shell: bash
      run: echo "$RUNNER_TEMP/oriel/bin" >> "$GITHUB_PATH"
