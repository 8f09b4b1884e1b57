"""A TCP relay on loopback that counts bytes, and can be slow, or cut."""

import asyncio
import contextlib
import random
import threading

from foglasso_simulator.broker import LOOPBACK

RETRANSMIT = 0.5  # seconds that TCP takes to make up for a lost packet


class Relay:
    def __init__(self, port, delay=0.0, loss=0.0):
        self.bytes, self.delay, self.loss = 0, delay, loss
        self._target, self._open, self._writers = port, True, []
        self._dice, self._loop = random.Random(0), asyncio.new_event_loop()

    def __enter__(self):
        self._server = self._loop.run_until_complete(asyncio.start_server(self._join, LOOPBACK, 0))
        self.url = f"mqtt://{LOOPBACK}:{self._server.sockets[0].getsockname()[1]}"
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        async def finish():
            self._server.close()
            self.cut()
            await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})

        asyncio.run_coroutine_threadsafe(finish(), self._loop).result(20)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def cut(self):
        self._open = False
        while self._writers:
            self._loop.call_soon_threadsafe(self._writers.pop().transport.abort)

    def mend(self):
        self._open = True

    async def _join(self, reader, writer):
        with contextlib.suppress(OSError), contextlib.closing(writer):
            if self._open:
                far_reader, far_writer = await asyncio.open_connection(LOOPBACK, self._target)
                self._writers += [writer, far_writer]
                await asyncio.gather(self._pump(reader, far_writer), self._pump(far_reader, writer))

    async def _pump(self, reader, writer):
        due = 0.0
        with contextlib.suppress(OSError):
            while data := await reader.read(1 << 16):
                self.bytes += len(data)
                lost = self._dice.random() < self.loss
                due = max(due + 1e-6, self._loop.time() + self.delay + lost * RETRANSMIT)
                self._loop.call_at(due, lambda data=data: writer.is_closing() or writer.write(data))
        self._loop.call_at(due + 1e-6, writer.close)
