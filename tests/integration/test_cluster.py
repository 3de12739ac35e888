"""Studies on one scheduler with worker processes, over TLS on loopback."""

import logging
import os
import signal
import subprocess
import sys
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import dask
import pytest
from distributed import Client, LocalCluster, Security

from tests.support import cluster_worker
from tests.support.texts import make_abstracts
from tests.support.waiting import wait_until
from xai_core import api
from xai_core.attribution.registry import METHODS
from xai_core.jobs import dask_executor, dask_pool, dask_worker

FAKE_MODEL_PRELOAD = "from tests.support.cluster_worker import dask_setup"
NO_PACKAGE_PRELOAD = "import sys; sys.modules['xai_core'] = None"
OVERLONG_ABSTRACT = api.Abstract("overlong", "cancer, " * 1500, ("general",))


class Cluster:
    """A scheduler at `address`, and its worker `processes` by address. They share `home`."""

    def __init__(self, address, directory, variables):
        self.address, self.directory, self.home = address, directory, directory / "home"
        self.client = Client(address, set_as_default=False)
        self.processes = {}
        self._environment = os.environ | variables | {"XAI_AUDIT_HOME": str(self.home)}

    def start_worker(self, preload=FAKE_MODEL_PRELOAD):
        (preload_path := self.directory / "preload_worker.py").write_text(preload)
        options = f"{self.address} --host 127.0.0.1 --nthreads 1 --no-nanny --no-dashboard"
        command = [sys.executable, "-m", "dask", "worker", *options.split(), "--memory-limit", "0"]
        command += ["--local-directory", self.directory / "scratch", "--preload", preload_path]
        process = subprocess.Popen(command, env=self._environment, cwd=Path(__file__).parents[2])
        try:
            wait_until(lambda: self.client.nthreads().keys() - self.processes.keys())
        except BaseException:
            process.kill()
            raise
        (address,) = self.client.nthreads().keys() - self.processes.keys()
        self.processes[address] = process
        return address

    def kill_worker(self, address):
        process = self.processes.pop(address)
        process.kill()
        process.wait()
        wait_until(lambda: address not in self.client.nthreads())

    def reset_workers(self, worker_count):
        """Return the addresses of at least `worker_count` workers, all with empty caches."""
        while len(self.processes) < worker_count:
            self.start_worker()
        self.client.run(cluster_worker.reset_worker)
        return list(self.processes)

    def close(self):
        self.client.close()
        for process in self.processes.values():
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A cluster that is secured as docs/deployment.md specifies."""
    directory, security = tmp_path_factory.mktemp("cluster"), Security.temporary()
    (certificate := directory / "cluster.pem").write_text(security.tls_ca_file)
    (key := directory / "cluster.key").write_text(security.tls_client_key)
    settings = {"require-encryption": True, "tls.ca-file": str(certificate)}
    for role in ("scheduler", "worker", "client"):
        settings |= {f"tls.{role}.cert": str(certificate), f"tls.{role}.key": str(key)}
    settings = {f"distributed.comm.{name}": value for name, value in settings.items()}
    variables = {
        f"DASK_{name.upper().replace('.', '__').replace('-', '_')}": str(value)
        for name, value in settings.items()
    }
    with (
        dask.config.set(settings),
        LocalCluster(
            n_workers=0,
            host="127.0.0.1",
            protocol="tls://",
            security=Security(),
            dashboard_address=None,
        ) as scheduler,
        closing(Cluster(scheduler.scheduler_address, directory, variables)) as cluster,
    ):
        yield cluster


@pytest.fixture
def run_study(cluster, fake_profile, monkeypatch):
    monkeypatch.setattr(dask_pool, "REFRESH_INTERVAL_SECONDS", 0.02)

    def run_on_cluster(row_count, report=lambda _: None, **design_fields):
        design = api.Design(fake_profile, **design_fields)
        abstracts = make_abstracts(row_count)
        return api.run_study("ward", abstracts, design, scheduler=cluster.address, report=report)

    return run_on_cluster


def call_after_first_batch(function):
    """Return a progress callback that calls `function` once, when the first batch is stored."""
    pending = [function]

    def report_progress(progress):
        if pending and progress.fraction > 0:
            pending.pop()()

    return report_progress


def test_estimate_skips_overlong_text(cluster, fake_profile, fake_classifier):
    cluster.reset_workers(2)
    abstracts, design = [*make_abstracts(1), OVERLONG_ABSTRACT], api.Design(fake_profile)
    with api.prepare_study("ward", abstracts, design, scheduler=cluster.address) as study_run:
        assert study_run.estimate() > 0
    assert not fake_classifier.calls


def test_workers_with_one_home_use_separate_caches(cluster, run_study):
    cluster.reset_workers(2)
    run_study(16)
    assert len(list((cluster.directory / "scratch").rglob("cache.db"))) == 2
    assert not cluster.home.exists()


def test_added_check_with_empty_worker_caches_recomputes_no_explanation(cluster, run_study):
    cluster.reset_workers(2)
    before = run_study(2, explain=2, checks=())
    cluster.reset_workers(2)
    after = run_study(2, explain=2, checks=("faithfulness",))
    step_keys = cluster.client.run(cluster_worker.get_step_keys).values()
    assert [key for keys in step_keys for key in keys] == ["faithfulness"] * 2
    assert after.is_finished
    for old_case, new_case in zip(before.cases, after.cases, strict=True):
        assert new_case.explanations == old_case.explanations


def test_failed_task_is_retried_on_another_worker(cluster, run_study):
    failing, _ = cluster.reset_workers(2)
    cluster.client.run(cluster_worker.inject_failure, workers=[failing])
    assert len(run_study(16).cases) == 16
    assert cluster.client.run(cluster_worker.get_failure_count)[failing] == 1


def test_persistent_failure_raises_one_line_and_study_resumes(cluster, run_study):
    cluster.reset_workers(2)
    cluster.client.run(cluster_worker.inject_failure)
    with pytest.raises(api.ModelError, match=r"3 times.*RuntimeError: device failure\)") as raised:
        run_study(1)
    assert "\n" not in str(raised.value)
    assert sorted(cluster.client.run(cluster_worker.get_failure_count).values()) == [1, 2]
    cluster.reset_workers(2)
    assert run_study(1).is_finished


def test_release_mismatch_is_reported_before_any_task(cluster, run_study, monkeypatch, home):
    cluster.reset_workers(2)
    monkeypatch.setattr(dask_worker, "RELEASE", "99.0")
    with pytest.raises(api.ModelError, match=r"has xai-audit \d.*Install 99\.0 on every machine"):
        run_study(1)
    assert not any(cluster.client.run(cluster_worker.get_pass_count).values())
    assert not home.exists()


def test_late_worker_without_package_is_reported_and_gets_no_task(cluster, run_study):
    cluster.reset_workers(2)
    addresses = []
    report = call_after_first_batch(
        lambda: addresses.append(cluster.start_worker(NO_PACKAGE_PRELOAD))
    )
    try:
        with pytest.raises(api.ModelError, match="has no xai-audit") as raised:
            run_study(1000, report)
        assert addresses[0] in str(raised.value)
        assert "\n" not in str(raised.value)
        story = cluster.client.run(
            lambda dask_worker: str(dask_worker.state.log), workers=addresses
        )
        assert "resolve_name" in story[addresses[0]]
        assert "run_tasks" not in story[addresses[0]]
    finally:
        for address in addresses:
            cluster.kill_worker(address)


def test_unresponsive_workers_fail_study(cluster, run_study, monkeypatch):
    cluster.reset_workers(2)
    monkeypatch.setattr(dask_executor, "REPLY_TIMEOUT_SECONDS", 0.5)

    def suspend_workers():
        monkeypatch.setattr(dask_pool, "WORKER_TIMEOUT_SECONDS", 1.5)
        for process in cluster.processes.values():
            process.send_signal(signal.SIGSTOP)

    try:
        with pytest.raises(api.ModelError, match=r"no workers for 1\.5 s"):
            run_study(48, call_after_first_batch(suspend_workers))
    finally:
        for process in cluster.processes.values():
            process.send_signal(signal.SIGCONT)


def test_lost_worker_changes_no_result(
    cluster, fake_profile, fake_classifier, tmp_path, monkeypatch
):
    victim, _ = cluster.reset_workers(2)
    abstracts, design = (
        [*make_abstracts(10), OVERLONG_ABSTRACT],
        api.Design(fake_profile, explain=3),
    )

    def kill_during_explanation(progress):
        if progress.activity.startswith("Explaining") and victim in cluster.processes:
            cluster.kill_worker(victim)

    remote = api.run_study(
        "ward", abstracts, design, scheduler=cluster.address, report=kill_during_explanation
    )
    assert cluster.address.startswith("tls://")
    assert victim not in cluster.processes
    assert not fake_classifier.calls
    assert len(remote.cases) == 10
    assert len(remote.explained_cases) == 3
    monkeypatch.setenv("XAI_AUDIT_HOME", str(tmp_path / "local"))
    for key, method in cluster_worker.SUBSTITUTE_METHODS.items():
        monkeypatch.setitem(METHODS, key, method)
    local = api.run_study("ward", abstracts, design)
    assert remote.cases == local.cases
    assert remote.problems == local.problems


def test_loss_of_all_workers_fails_study_and_it_resumes(cluster, run_study, monkeypatch):
    cluster.reset_workers(1)

    with monkeypatch.context() as patch:

        def kill_workers():
            patch.setattr(dask_pool, "WORKER_TIMEOUT_SECONDS", 1)
            for address in list(cluster.processes):
                cluster.kill_worker(address)

        patch.setattr(dask_executor, "REPLY_TIMEOUT_SECONDS", 0.5)
        with pytest.raises(api.ModelError, match=r"no workers for 1 s.*resumes the study\.$"):
            run_study(48, call_after_first_batch(kill_workers))
        with pytest.raises(api.ModelError, match="no workers"):
            run_study(48)
    stored_count = len(api.open_study("ward").cases)
    assert 0 < stored_count < 48
    (address,) = cluster.reset_workers(1)
    assert run_study(48).is_finished
    pass_count = cluster.client.run(cluster_worker.get_pass_count)[address]
    assert pass_count == 5 * (48 - stored_count)


def test_lost_cluster_is_reported_within_30_seconds_by_default():
    intervals = dask_pool.REFRESH_INTERVAL_SECONDS + dask_pool.REPLY_TIMEOUT_SECONDS
    assert dask_pool.WORKER_TIMEOUT_SECONDS + intervals < 30


class ImmediateReplyHandler(BaseHTTPRequestHandler):
    """Rejects a request without waiting for a newline, as most HTTP servers do."""

    def handle(self):
        self.connection.recv(1024)
        self.wfile.write(b"HTTP/1.1 400 Bad Request\r\n\r\n")


@pytest.mark.parametrize("handler", [ImmediateReplyHandler, BaseHTTPRequestHandler])
def test_http_port_as_scheduler_raises_one_line(handler, monkeypatch, caplog):
    monkeypatch.setattr(dask_executor, "CONNECT_TIMEOUT_SECONDS", 0.5)
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), handler) as server,
        dask.config.set({"distributed.comm.require-encryption": False}),
    ):
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"tcp://127.0.0.1:{server.server_port}"
        try:
            with pytest.raises(api.InputError, match=f"{address} is not a Dask") as raised:
                api.run_study("ward", make_abstracts(1), scheduler=address)
        finally:
            server.shutdown()
    assert "\n" not in str(raised.value)
    assert not [record for record in caplog.records if record.levelno >= logging.WARNING]
