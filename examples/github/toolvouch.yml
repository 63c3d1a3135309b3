# Copy this to .github/workflows/.
name: Tools

on:
  pull_request:
  schedule:
    - cron: "17 4 * * *"

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: toolvouch/toolvouch@v0.2.0
        with:
          strict: true
          html: report.html
        env:
          SHOP_TOKEN: ${{ secrets.SHOP_TOKEN }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: toolvouch-report
          path: report.html
