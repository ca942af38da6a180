"""Scores a bucket of recordings on Spark, exports them as Parquet, and queries the result.

    spark-submit score_runs.py s3://fleet/2026 /shared/scores \\
        --metric 'miss=last(joints.distance_m)' --success 'last(joints.distance_m) < 0.02'

Each executor needs `awp-studio`, the bucket's keys in its environment, and the output folder at the same path.
"""

import argparse
import json
import shlex
import subprocess
import sys
from pathlib import Path

from pyspark.sql import SparkSession


def studio(options, *arguments):
    command = [*shlex.split(options.studio), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


def score_and_export(options, number, files):
    """One task. It may be run again, since it only replaces what it wrote itself. Returns what it could not export."""
    part = options.out / "runs" / f"part-{number:05}.parquet"
    scoring = [f"--metric={metric}" for metric in options.metric]
    scoring += [f"--success={options.success}"] if options.success else []
    # A file that cannot be read fails the command, but has its row in the table, so only a missing table is a fault.
    scored = studio(options, "runs", *files, *scoring, "--parquet", part, "--jobs", 1)
    if not part.exists():
        raise RuntimeError(scored.stderr)
    exports = [(file, studio(options, "export", file, "--format", "parquet", "--out", options.out, "--force")) for file in files]
    return [f"{file} was not exported: {' '.join(result.stderr.split())}" for file, result in exports if result.returncode != 0]


def query(spark, options):
    """A run that was not judged, and a file that could not be read, count as runs and not as successes."""
    spark.read.parquet(str(options.out / "runs")).createOrReplaceTempView("runs")
    names = [metric.split("=")[0].strip() for metric in options.metric]
    means = "".join(f", avg(`metric_{name}`) as `mean_{name}`" for name in names)
    versions = spark.sql(f"""
        select agent_version, count(*) as runs, count_if(success) as successes {means}
        from runs group by agent_version order by agent_version""")
    results = {"versions": [row.asDict() for row in versions.collect()], "actions": []}
    if (options.out / "actions").exists():
        spark.read.parquet(str(options.out / "actions")).createOrReplaceTempView("actions")
        actions = spark.sql("""
            select agent_version, type, state, count(*) as actions, count(distinct seed) as seeds
            from actions group by all order by all""")
        results["actions"] = [row.asDict() for row in actions.collect()]
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("place", help="s3://BUCKET/PREFIX, or a folder that every executor has")
    parser.add_argument("out", type=lambda path: Path(path).resolve(), help="a new folder for the tables")
    parser.add_argument("--metric", action="append", default=[], metavar="NAME=EXPR")
    parser.add_argument("--success", metavar="EXPR")
    parser.add_argument("--files-per-task", type=int, default=100)
    parser.add_argument("--studio", default="awp-studio", help="the command that starts the studio")
    options = parser.parse_args()
    if options.out.exists():
        parser.error(f"{options.out} exists, and its tables would be mixed with the new ones")
    if options.files_per_task < 1:
        parser.error("a task has at least one file")

    listed = studio(options, "runs", options.place, "--list", "--json")
    if listed.returncode != 0:
        parser.exit(2, listed.stderr)
    files, size = json.loads(listed.stdout)["files"], options.files_per_task
    tasks = list(enumerate(files[at : at + size] for at in range(0, len(files), size)))

    spark = SparkSession.builder.appName("score-runs").getOrCreate()
    faults = spark.sparkContext.parallelize(tasks, len(tasks)).flatMap(lambda task: score_and_export(options, *task)).collect()
    print(json.dumps(query(spark, options), indent=2))
    for fault in faults:
        print(fault, file=sys.stderr)
    spark.stop()
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
