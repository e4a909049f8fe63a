"""Trains many jobs while processes are killed and the network is cut, then checks every one.

usage: chaos.py PREFIX [--jobs 200] [--kills 50] [--seed 0]

The server and its own worker run in one private network namespace, and two more workers in
another, joined by a virtual cable. Nothing on the host's network is touched.
"""

import argparse
import math
import os
import random
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from conftest import Pool, blobs, until

ENDPOINT = "tcp://10.0.0.1:8081"
LEASE_S = 3
LOSSES = {"executor_crashed", "server_lost", "worker_lost"}


def run(*command):
    subprocess.run(command, check=True)


def stop(process):
    process.kill()
    process.wait()


def make_far_side(cleanup):
    """Returns the start of a command that runs in the other namespace."""
    holder = subprocess.Popen(["unshare", "--net", "sh", "-c", "echo && exec sleep infinity"],
                              stdout=subprocess.PIPE)
    cleanup.callback(stop, holder)
    holder.stdout.readline()
    far = ["nsenter", "--net", "--target", str(holder.pid)]
    run("ip", "link", "set", "lo", "up")
    run("ip", "link", "add", "near", "type", "veth", "peer", "far", "netns", str(holder.pid))
    for side, name, address in [([], "near", "10.0.0.1/24"), (far, "far", "10.0.0.2/24")]:
        run(*side, "ip", "address", "add", address, "dev", name)
        run(*side, "ip", "link", "set", name, "up")
    return far


class Chaos:
    def __init__(self, programs, folder, seed, cleanup):
        self.random = random.Random(seed)
        self.far = make_far_side(cleanup)
        self.pool = Pool(programs, folder, "--threads", "1", "--lease-timeout", str(LEASE_S),
                         "--worker-listen", ENDPOINT, "--checkpoint-every", "0.1")
        cleanup.callback(self.pool.close)
        self.worker_command = [
            *self.far, programs / "svmpool-worker", "--server", ENDPOINT, "--threads", "1",
            "--key-file", self.pool.data_dir / "worker.key", "--cache-dir", folder]
        self.agents = [self.start_agent() for _ in range(2)]
        cleanup.callback(lambda: [stop(agent) for agent in self.agents])
        self.harm = Counter()

    def start_agent(self):
        return subprocess.Popen(self.worker_command, stderr=subprocess.DEVNULL)

    def kill_something(self):
        victim = self.random.choice(["server", "agent", "agent", "executor", "executor"])
        if victim == "server":
            self.pool.kill()
            self.pool.start()
        else:
            while not self.kill_child(victim):
                time.sleep(0.01)
        self.harm[victim] += 1

    def kill_child(self, victim):
        """Picks by parentage, so that only a process started from here can be hit."""
        def children(pid):
            with suppress(FileNotFoundError, ProcessLookupError):
                listing = Path(f"/proc/{pid}/task/{pid}/children").read_text()
                return [int(child) for child in listing.split()]
            return []

        remote = [agent.pid for agent in self.agents]
        agents = remote + children(self.pool.process.pid)
        choices = agents if victim == "agent" else [c for agent in agents for c in children(agent)]
        if not choices:
            return False
        pid = self.random.choice(choices)
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
        if pid in remote:
            self.agents.pop(remote.index(pid)).wait()
            self.agents.append(self.start_agent())
        return True

    def crash_after_checkpoint(self, job):
        """Kills the executor of a job that has saved some of its work."""
        def saving_worker():
            with closing(open_database(self.pool)) as db:
                return db.execute("SELECT worker FROM tasks WHERE job = ? AND progressed"
                                  " AND lease NOT NULL", [job["id"]]).fetchone()

        worker, = until(saving_worker)
        os.kill(self.pool.get(f"/v1/workers/{worker}")["executor_pid"], signal.SIGKILL)
        self.harm["executor"] += 1

    def partition(self, meanwhile):
        """Lasts until the server has given up on the far side."""
        def far_workers():
            return [w for w in self.pool.get("/v1/workers")["items"] if not w["local"]]

        until(far_workers)
        run(*self.far, "ip", "link", "set", "far", "down")
        meanwhile()
        until(lambda: not far_workers())
        run(*self.far, "ip", "link", "set", "far", "up")
        until(far_workers)
        self.harm["partition"] += 1


def open_database(pool):
    return sqlite3.connect(f"file:{pool.data_dir}/svmpool.db?mode=ro", uri=True)


def was_resumed(pool, job):
    return any(event["type"] == "resumed" for event in pool.events(job))


def product(pool, job):
    if job["model"]:
        return pool.export(job["model"])
    return pool.request("GET", f"/v1/jobs/{job['id']}/output", 200).text


def make_specs(pool):
    """Some trainings, and a prediction whose output of 6 MB goes through files at both ends."""
    rows = pool.upload(blobs(rows=2000, spread=2))["id"]
    model = pool.train(pool.upload({"x": [[0], [1]], "y": ["a" * 199, "b" * 199]}))["model"]
    unlabelled = pool.upload("".join(f"1:{row % 7 / 7}\n" for row in range(30_000)))["id"]
    return [*({"dataset": rows, "c": c, "gamma": 0.5, "folds": 5} for c in (1, 4, 16)),
            {"dataset": rows, "c": 4, "gamma": 0.5, "folds": 5, "holdout": 0.2},  # to be promoted
            {"dataset": unlabelled, "type": "predict", "model": model}]


def check(pool, jobs, undisturbed):
    """Each job succeeded once with the undisturbed product, or was hit on four attempts. One that
    went on from a checkpoint need only have reached the same optimum."""
    expected = [product(pool, job) for job in undisturbed]
    outcomes = Counter()
    for job, kind in jobs:
        job = pool.get(f"/v1/jobs/{job['id']}", wait=300)
        events = pool.events(job)
        assert sum(event["type"] in ("succeeded", "failed") for event in events) == 1, job
        assert {event["error"]["code"] for event in events if "error" in event} <= LOSSES, events
        if job["state"] == "succeeded" and was_resumed(pool, job):
            result, wanted = job["result"], undisturbed[kind]["result"]
            assert math.isclose(result["objective"], wanted["objective"], rel_tol=1e-5), job
            assert math.isclose(result["cv"]["score"], wanted["cv"]["score"], abs_tol=0.005), job
            outcomes["resumed"] += 1
        elif job["state"] == "succeeded":
            assert product(pool, job) == expected[kind]
        else:
            assert job["attempts"] >= 4 and "3 retries" in job["error"]["detail"], job
        retries = sum(event["type"] == "requeued" for event in events)
        outcomes.update({job["state"]: 1, "retries": retries})
    assert not any(worker["error"] for worker in pool.workers()), "a sound device is quarantined"

    with closing(open_database(pool)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert not db.execute("PRAGMA foreign_key_check").fetchall()
        succeeded = outcomes["succeeded"] + len(expected) + 1  # and the model that predicts
        models, outputs, producers, contents, tasks = db.execute(
            "SELECT (SELECT count(*) FROM models), count(output), count(ifnull(model, output)),"
            " (SELECT count(*) FROM contents), (SELECT count(*) FROM tasks) FROM jobs").fetchone()
        assert (producers, contents, tasks) == (succeeded, models + outputs, 0)
        assert db.execute("SELECT count(model) FROM jobs").fetchone() == (models,)
        files = {name for name, in db.execute("SELECT name FROM contents WHERE in_file")}
    until(lambda: {file.name for file in (pool.data_dir / "contents").iterdir()} == files)
    return outcomes


def check_promotions(pool, jobs, live):
    """Each job's alias moved exactly once if the job succeeded, since its model equals the live
    one, and else not at all. Only a resumed job may end a little worse."""
    moves = 0
    for job in (pool.get(f"/v1/jobs/{job['id']}") for job, _ in jobs if "promote" in job["spec"]):
        reason = job["result"]["promotion"]["reason"] if job["result"] else "failed"
        assert reason in (None, "failed", was_resumed(pool, job) and "worse_than_live"), job
        moved_to = [] if reason else [job["model"]]
        alias = pool.get(f"/v1/aliases/{job['spec']['promote']['alias']}")
        assert [move["model"] for move in alias["history"]] == [*moved_to, live], (alias, job)
        assert alias["model"] == alias["history"][0]["model"]
        assert sum(event["type"] == "promoted" for event in pool.events(job)) == len(moved_to)
        moves += len(moved_to)
    assert moves, "nothing was ever promoted"
    return moves


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("prefix", type=Path)
    parser.add_argument("--jobs", type=int, default=200)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if not arguments.inside:
        os.execvp("unshare", ["unshare", "--user", "--map-root-user", "--net", sys.executable,
                              *sys.argv, "--inside"])

    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        chaos = Chaos(arguments.prefix / "bin", folder, arguments.seed, cleanup)
        pool = chaos.pool
        specs = make_specs(pool)
        undisturbed = [pool.train(**spec) for spec in specs]
        live, = (job["model"] for job in undisturbed if "holdout" in job["spec"])

        jobs = []

        def submit(spec, kind):
            promotion = {}
            if "holdout" in spec:
                promotion["promote"] = {"alias": f"alias-{len(jobs)}"}
                pool.request("PUT", f"/v1/aliases/alias-{len(jobs)}", 200, json={"model": live})
            jobs.append((pool.submit(**spec, **promotion), kind))

        def submit_some():
            for _ in range(-(-arguments.jobs // (arguments.kills + 1))):
                kind = len(jobs) % len(specs)
                submit(specs[kind], kind)

        # One job is sure to be resumed before it is promoted.
        long_spec = {**next(spec for spec in specs if "holdout" in spec), "folds": 300}
        undisturbed.append(pool.train(**long_spec))
        submit(long_spec, len(specs))
        chaos.crash_after_checkpoint(jobs[0][0])
        for kill in range(arguments.kills):
            if kill == arguments.kills // 2:
                chaos.partition(submit_some)
            submit_some()
            time.sleep(chaos.random.uniform(0, 0.03))
            chaos.kill_something()
        outcomes = check(pool, jobs, undisturbed)
        outcomes["promotions"] = check_promotions(pool, jobs, live)
        print(dict(chaos.harm), dict(outcomes))
        assert outcomes["retries"], "nothing was ever hit"
        assert outcomes["resumed"], "nothing went on from a checkpoint"


if __name__ == "__main__":
    main()
