import threading

from lgpsvm.threads import in_parallel, lazy_property


def test_objects_work_out_their_lazy_properties_side_by_side_and_once():
    both = threading.Barrier(2, timeout=10)

    class Fold:
        @lazy_property
        def place(self):
            return both.wait()

    folds = [Fold(), Fold()]
    places = in_parallel(lambda fold: fold.place, folds, 2)
    assert sorted(places) == [0, 1]
    assert [fold.place for fold in folds] == places
