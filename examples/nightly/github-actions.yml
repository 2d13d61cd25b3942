# Copy to .github/workflows/nightly.yml. Your own project changes PLAN, and the steps that build.
name: nightly

on:
  schedule:
    - cron: "17 0 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: nightly

env:
  PLAN: plans/orders.json

jobs:
  build:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - run: scripts/setup build && scripts/build
      # An artifact keeps no file modes; an archive does.
      - run: tar -czf programs.tar.gz --exclude=CMakeFiles build/ordeal build/lib build/examples
      - uses: actions/upload-artifact@v4
        with:
          name: programs
          path: programs.tar.gz
          retention-days: 3

  shard:
    needs: build
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 345
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    env:
      OUT: nightly/shard-${{ matrix.shard }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: programs
      - run: scripts/setup build && tar -xzf programs.tar.gz
      # The corpus, and the findings to label as still there or fixed.
      - uses: actions/cache/restore@v4
        with:
          path: ${{ env.OUT }}
          key: ordeal-${{ matrix.shard }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: ordeal-${{ matrix.shard }}-
      - name: Fuzz
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        # The run's id is a seed that every shard shares, even one that is run again. The verdict is the report's.
        run: |
          rm -f "$OUT/result.json"
          build/ordeal fuzz "$PLAN" --time 5h --seed "$GITHUB_RUN_ID" --shard "$SHARD" --out "$OUT" || [ $? -ne 2 ]
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: ${{ env.OUT }}
          key: ordeal-${{ matrix.shard }}-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ env.OUT }}
          overwrite: true

  report:
    needs: [build, shard]
    if: ${{ !cancelled() && needs.build.result == 'success' }}
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: programs
      - run: scripts/setup build && tar -xzf programs.tar.gz
      # To where the shards wrote them, so that each story finds its plan.
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: nightly
      - run: build/ordeal report nightly --html report.html --junit junit.xml --markdown summary.md
      - run: cat summary.md >>"$GITHUB_STEP_SUMMARY"
        if: always()
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          path: |
            report.html
            junit.xml
          overwrite: true
