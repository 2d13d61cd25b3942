#!/bin/sh
#SBATCH --job-name=ordeal-report
# This job's exit code is the night's verdict.
exec "${ORDEAL:-ordeal}" report "$1" --html "$1/report.html" --markdown "$1/report.md" --junit "$1/junit.xml"
