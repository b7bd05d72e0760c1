"""Under MicroPython: a long mixed conversation. Prints the heap in use after each tenth."""

import gc
import sys

from workbench import Workbench, option

from surefoot_protocol import messages as m

bench = Workbench().connect()
messages, finished, used = int(sys.argv[1]), 0, [0] * 10
for tenth in range(10):
    while bench.last_id < messages * (tenth + 1) // 10:
        bench.tell(m.Step, *option(limit=60), 5, bench.last_id % 32, m.SUCCEED, m.FAIL)
        bench.tell(m.Step, *option(limit=60), 5, 0, m.SUCCEED, m.FAIL)
        for kind, fields in (
            (m.Start, (5, 1, 1000, 1)),
            (m.Option, option(limit=60)),
            (m.Action, (5, 5, 100, 60)),
        ):
            command = bench.compose(kind, *fields)
            bench.deliver(command)
            bench.wait(80)
            bench.deliver(m.Fetch(command.session, command.id, bench.now, 0))
            finished += len(bench.results())
            bench.heard.clear()
        bench.tell(m.Stop)
        bench.tell(m.Bye)
        bench.connect().tell(m.Rearm)
        bench.heard.clear()
    gc.collect()
    used[tenth] = gc.mem_alloc()
print(finished, *used)
