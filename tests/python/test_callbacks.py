"""Callbacks, functions, threads and Ctrl-C."""
import concurrent.futures
import gc
import os
import signal
import sys
import threading
import weakref

import weir
from support import VALUES, PackageTest, numbers, values

ALL = "SELECT * { ?s ?p ?o }"
ENDLESS_JOIN = "?a <urn:v> ?b . ?c <urn:v> ?d . ?e <urn:v> ?f . ?g <urn:v> ?h FILTER (?b + ?d + ?f + ?h < 0)"


def fail_on(number):
    def callback(row):
        if row["v"].value == number:
            raise KeyError(number)
    return callback


class Callbacks(PackageTest):
    def test_an_exception_ends_the_push_after_its_unit(self):
        engine = weir.Engine(policy="event")
        rules = engine.load(VALUES)
        seen = []
        rules.subscribe(fail_on(2))
        rules.subscribe(seen.append)
        self.assertRaises(KeyError, engine.push, "<urn:a> <urn:v> 1 . <urn:b> <urn:v> 2, 3 . <urn:c> <urn:v> 4 .")
        engine.push("<urn:d> <urn:v> 5 .")
        self.assertEqual((sorted(values(seen)), len(engine.query(ALL))), ([1, 2, 3, 5], 0))

    def test_a_callback_cannot_use_its_engine(self):
        engine = weir.Engine()
        rules = engine.load(VALUES)
        for number, use in enumerate([lambda: engine.push(""), lambda: engine.query(ALL), lambda: engine.load(ALL), rules.unload]):
            callback = rules.subscribe(lambda row: use())
            self.assertRaisesRegex(weir.UsageError, "a callback must not", engine.push, [("urn:a", "urn:v", number)])
            rules.unsubscribe(callback)
        engine.push("<urn:a> <urn:v> 9 .")
        self.assertEqual(values(rules.take()), [9])

    def test_a_callback_can_unsubscribe_and_use_another_engine(self):
        engine, other = weir.Engine(), weir.Engine()
        rules = engine.load(VALUES)

        @rules.subscribe
        def once(row):
            other.push([("urn:a", "urn:v", row["v"])])
            rules.unsubscribe(once)

        engine.push(numbers(3))
        self.assertEqual((values(other.query(VALUES)), values(rules.take())), ([0], [1, 2]))

    def test_cycles_through_callbacks_are_collected(self):
        def make():
            engine = weir.Engine()
            rules = engine.load(VALUES)
            rules.subscribe(lambda row: (engine, rules, 1 / 0))
            engine.define("urn:f", lambda: engine)
            self.assertRaises(ZeroDivisionError, engine.push, numbers(1))
            return weakref.ref(engine)

        engine = make()
        gc.collect()
        self.assertIsNone(engine())

    def test_functions(self):
        engine = weir.Engine(threads=2)
        engine.define("urn:half", lambda number: None if number.value % 2 else number.value // 2)
        rules = engine.load("SELECT ?v { ?s <urn:v> ?n BIND (<urn:half>(?n) AS ?v) FILTER (<urn:half>(?n) >= 0) }")
        engine.push(numbers(2000), background=True)
        self.assertEqual(sorted(values(rules.take())), list(range(1000)))

    def test_a_function_s_exception_comes_out_as_it_was(self):
        engine = weir.Engine(policy="event")
        engine.define("urn:inverse", lambda number: 1 / number.value)
        engine.define("urn:list", lambda: [])
        rules = engine.load("SELECT ?v { ?s <urn:v> ?n BIND (<urn:inverse>(?n) AS ?v) }")
        self.assertRaises(ZeroDivisionError, engine.push, "<urn:a> <urn:v> 0 .")
        self.assertRaises(ZeroDivisionError, engine.query, "SELECT (<urn:inverse>(0) AS ?v) {}")
        self.assertRaisesRegex(TypeError, "has no RDF term", engine.query, "SELECT (<urn:list>() AS ?v) {}")
        engine.push("<urn:a> <urn:v> 4 .")
        self.assertEqual((values(rules.take()), len(engine.query(ALL))), ([0.25], 0))

    def test_an_event_whose_function_fails_once_can_be_pushed_again(self):
        engine = weir.Engine(policy="event", changes=True)
        failures = [TimeoutError()]

        def flaky(term):
            if failures:
                raise failures.pop()
            return term

        engine.define("urn:flaky", flaky)
        rules = engine.load("SELECT DISTINCT ?v { ?s <urn:v> ?n BIND (<urn:flaky>(?n) AS ?v) }")
        self.assertRaises(TimeoutError, engine.push, numbers(1))
        engine.push(numbers(1))
        self.assertEqual([row.removed for row in rules.take()], [False, True])


class Threads(PackageTest):
    def test_calls_take_turns(self):
        engine = weir.Engine(policy="event")
        seen = []
        engine.load(VALUES).subscribe(seen.append)
        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            list(pool.map(engine.push, [numbers(200)] * 20))
        self.assertEqual(values(seen), list(range(200)) * 20)

    def test_python_runs_while_the_engine_waits_for_a_pipe(self):
        engine = weir.Engine()
        rules = engine.load(VALUES)
        os.mkfifo(self.folder / "pipe.nt")
        with concurrent.futures.ThreadPoolExecutor(1) as pool:
            pushed = pool.submit(engine.push, self.folder / "pipe.nt")
            with open(self.folder / "pipe.nt", "w") as pipe:
                print('<urn:a> <urn:v> "first" .', file=pipe, flush=True)
                taken = []
                while not taken and not pushed.done():
                    taken = rules.take()
            pushed.result()
        self.assertEqual(values(taken), ["first"])

    def test_a_daemon_thread_does_not_spoil_the_exit(self):
        for rule in VALUES, "INSERT { ?s <urn:w> ?v } WHERE { ?s <urn:v> ?v }":
            self.assertEqual(self.run_script(f"""
                import threading, weir
                engine = weir.Engine()
                engine.load({rule!r}).subscribe(lambda row: sum(range(1000)))
                started = threading.Event()
                def push():
                    for number in range(10**9):
                        engine.push([("urn:a", "urn:v", number)])
                        started.set()
                threading.Thread(target=push, daemon=True).start()
                started.wait()
                print("done")"""), "done\n")


class Interruptions(PackageTest):
    def setUp(self):
        super().setUp()
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))

        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())

    def interrupt(self, call, *arguments, once=lambda: None, **options):
        """Sends SIGINT from a thread that cannot run until the call has released the GIL."""
        called = threading.Event()
        sender = threading.Thread(target=lambda: (called.wait(), once(), os.kill(os.getpid(), signal.SIGINT)))
        sys.setswitchinterval(1000)
        sender.start()
        with self.assertRaises(KeyboardInterrupt):
            called.set()
            call(*arguments, **options)
        sender.join()

    def test_a_query_and_an_update_leave_no_trace(self):
        engine = weir.Engine()
        engine.push(numbers(2000))
        self.interrupt(engine.query, f"SELECT * {{ {ENDLESS_JOIN} }}")
        self.interrupt(engine.update, f"INSERT {{ ?a <urn:w> ?h }} WHERE {{ {ENDLESS_JOIN} }}")
        engine.push("<urn:a> <urn:v> -1 .")
        self.assertEqual(len(engine.query(ALL)), 2001)

    def test_a_push_that_waits_for_a_pipe(self):
        engine = weir.Engine()
        for background in False, True:
            pipe = self.folder / f"{background}.nt"
            os.mkfifo(pipe)
            self.interrupt(engine.push, pipe, background=background, once=lambda: self.enterContext(open(pipe, "w")))
        engine.push(numbers(1))
        self.assertEqual(values(engine.query(VALUES)), [0])

    def test_a_push_ends_after_a_whole_unit(self):
        engine = weir.Engine(policy="event")
        rules = engine.load(VALUES)
        engine.load("SELECT * { ?s <urn:v> 5 }").subscribe(lambda row: signal.raise_signal(signal.SIGINT))
        self.assertRaises(KeyboardInterrupt, engine.push, numbers(10))
        self.assertEqual((values(rules.take()), len(engine.query(ALL))), ([0, 1, 2, 3, 4, 5], 0))

    def test_an_interrupted_function_is_called_again(self):
        engine = weir.Engine(policy="event", changes=True)
        signals = [signal.SIGINT]

        def same(term):
            if signals:
                signal.raise_signal(signals.pop())
            return term

        engine.define("urn:same", same)
        rules = engine.load("SELECT ?v { ?s <urn:v> ?n BIND (<urn:same>(?n) AS ?v) }")
        self.assertRaises(KeyboardInterrupt, engine.push, numbers(10))
        self.assertEqual([(row["v"].value, row.removed) for row in rules.take()], [(0, False), (0, True)])

    def test_rules_that_never_end_lose_their_agenda(self):
        engine = weir.Engine(policy="event", max_firings=2**62)
        engine.load("DELETE { ?s <urn:n> ?n } INSERT { ?s <urn:n> ?m } WHERE { ?s <urn:n> ?n BIND (?n + 1 AS ?m) }")
        rules = engine.load(VALUES)
        self.interrupt(engine.push, "<urn:a> <urn:n> 0 ; <urn:event> true .")
        engine.push("<urn:b> <urn:v> 1 .")
        self.assertEqual(values(rules.take()), [1])
        self.assertEqual(sorted(values(engine.query(ALL), "p")), ["urn:n"])

    def test_a_step_that_never_ends_costs_the_engine(self):
        engine = weir.Engine()
        engine.load(f"SELECT * {{ {ENDLESS_JOIN} }}")
        self.interrupt(engine.push, [("urn:a", "urn:v", number) for number in range(2000)])
        self.assertRaisesRegex(weir.UnusableError, "make a new one", engine.query, ALL)
