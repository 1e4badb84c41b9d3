"""Stands between one browser and the dashboard, to time the server apart from a browser that may be short of CPU."""

import asyncio
import time
from contextlib import closing, suppress

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.frames import Frame, Opcode
from websockets.streams import StreamReader


class Relay:
    @classmethod
    async def to(cls, port):
        relay = cls()
        relay.port, relay.asked, relay.answer = port, asyncio.Event(), asyncio.Future()
        relay.listener = await asyncio.start_server(relay._connect, "127.0.0.1", 0)
        relay.address = f"http://127.0.0.1:{relay.listener.sockets[0].getsockname()[1]}"
        return relay

    def next_answer(self):
        """The seconds from the browser's next request for a rerun until the server says that the script has ended."""
        self.asked.clear()
        self.answer = asyncio.Future()
        return self.answer

    async def _connect(self, from_browser, to_browser):
        with suppress(OSError, EOFError, asyncio.CancelledError), closing(to_browser):
            request = await from_browser.readuntil(b"\r\n\r\n")
            from_server, to_server = await asyncio.open_connection("127.0.0.1", self.port)
            to_server.write(request)
            to_browser.write(await from_server.readuntil(b"\r\n\r\n"))
            is_stream = b"/_stcore/stream " in request
            await asyncio.gather(
                _pass_on(from_browser, to_server, is_stream and _frames(self._sent, mask=True)),
                _pass_on(from_server, to_browser, is_stream and _frames(self._received, mask=False)),
            )

    def _sent(self, data):
        message = BackMsg.FromString(data)
        if message.HasField("rerun_script") and not message.rerun_script.is_auto_rerun and not self.asked.is_set():
            self.start = time.perf_counter()
            self.asked.set()

    def _received(self, data):
        message = ForwardMsg.FromString(data)
        has_ended = message.HasField("script_finished") and message.script_finished != message.FINISHED_EARLY_FOR_RERUN
        if has_ended and self.asked.is_set() and not self.answer.done():
            self.answer.set_result(time.perf_counter() - self.start)


async def _pass_on(reader, writer, listen):
    """It never waits for the receiver, so a slow browser cannot hold the server up."""
    with closing(writer):
        while data := await reader.read(2**20):
            writer.write(data)
            if listen:
                listen(data)


def _frames(hear, *, mask):
    """A function that takes a WebSocket's bytes as they come, and gives each whole message to `hear`."""
    stream = StreamReader()

    def parse():
        message = b""
        while True:
            frame = yield from Frame.parse(stream.read_exact, mask=mask)
            if frame.opcode in (Opcode.BINARY, Opcode.CONT):
                message += frame.data
                if frame.fin:
                    hear(message)
                    message = b""

    parser = parse()

    def listen(data):
        stream.feed_data(data)
        next(parser)

    return listen
