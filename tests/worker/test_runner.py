"""Which job runs when, and for how long."""

import signal
import subprocess
from contextlib import closing

import psutil
import pytest
from tests.servers import is_gone, wait_until
from tests.service.cohort import ENDLESS, QUICK, noise
from tests.worker.stored import add_job

from lgpsvm.dataset import Dataset
from lgpsvm.options import TrainOptions
from lgpsvm_worker.processes import ForkServer
from lgpsvm_worker.queues import LocalQueue
from lgpsvm_worker.runner import Runner
from lgpsvm_worker.settings import Settings
from lgpsvm_worker.store import Store
from lgpsvm_worker.store.tables import new_id
from lgpsvm_worker.uploads import save_dataset

DATA = noise()
DATASET = Dataset(DATA.values, DATA.ids, DATA.genes, labels=DATA.labels)


class Embedded:
    def __init__(self, store, queue):
        self.store, self.queue = store, queue

    def submit(self, **options):
        job_id = new_id()
        save_dataset(DATASET, self.store.files.upload(job_id))
        self.store.jobs.add(job_id, TrainOptions(**options), DATASET.summary())
        self.queue.send(job_id)
        return job_id

    def finish(self, job_id):
        wait_until(lambda: self.store.jobs.status(job_id).is_final, "the job to end", 600)
        return self.store.jobs.get(job_id)


@pytest.fixture
def embedded(request, tmp_path):
    settings = Settings(data_dir=tmp_path, threads=1, **getattr(request, "param", {}))
    with closing(Store(settings)) as store, closing(LocalQueue(settings, store)) as queue:
        yield Embedded(store, queue)


def test_a_short_job_passes_long_ones_and_all_are_handed_back(embedded):
    jobs = embedded.store.jobs
    running, waiting = embedded.submit(**ENDLESS), embedded.submit(**ENDLESS)
    middling = embedded.submit(**ENDLESS | {"iterations": 90})
    assert embedded.finish(embedded.submit(**QUICK)).status == "succeeded"
    statuses = [jobs.status(job_id) for job_id in (running, waiting, middling)]
    assert statuses == ["running", "queued", "running"]
    embedded.queue.close()
    assert jobs.queued() == [running, waiting, middling]


@pytest.mark.parametrize("embedded", [{"max_job_seconds": 0.5}], indirect=True)
def test_a_job_says_that_it_waits_for_the_compiler_and_is_stopped_at_its_time_limit(embedded):
    def compilers():
        family = psutil.Process().children()
        return [each for each in family if "lgpsvm_worker.trainer" in each.cmdline()]

    [compiler] = wait_until(compilers, "the fork server")
    compiler.send_signal(signal.SIGSTOP)
    job_id = embedded.submit(**ENDLESS)
    wait_until(lambda: embedded.store.jobs.get(job_id).progress.stage == "compiling", "the stage")
    compiler.send_signal(signal.SIGCONT)
    job = embedded.finish(job_id)
    assert (job.status, job.attempts) == ("failed", 1)
    assert "after 0.5 seconds (LGPSVM_MAX_JOB_SECONDS)" in job.error


def test_a_worker_whose_directory_goes_away_fails_no_job(tmp_path):
    settings = Settings(data_dir=tmp_path)
    with closing(Store(settings)) as store, closing(Runner(settings, store)) as runner:
        job_id = add_job(store)
        (tmp_path / "store-id").unlink()
        assert not runner.run_job(job_id)
        assert (store.jobs.status(job_id), store.jobs.get(job_id).attempts) == ("queued", 0)


def test_a_child_that_is_cut_short_takes_its_own_children_with_it(tmp_path):
    pid_file = tmp_path / "pid"

    def hang_up_once_started():
        if pid_file.exists() and pid_file.read_text():
            raise InterruptedError(psutil.Process(int(pid_file.read_text())))

    with closing(ForkServer("lgpsvm_service.reader_tasks", patience=60)) as forks:
        command = ["sh", "-c", 'echo $$ > "$0"; exec sleep 600', pid_file]
        with pytest.raises(InterruptedError) as hung_up:
            forks.fork(lambda: None).call(subprocess.run, command, check=hang_up_once_started)
        wait_until(lambda: is_gone(hung_up.value.args[0]), "the grandchild to end", 20)
