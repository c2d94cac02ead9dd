"""An OpenAI-compatible server on loopback that answers at once. It prints its address.

Its verdict is the word that the case puts in angle brackets. It shares the cores with the harness
under test, so it parses no more than it must.
"""

import asyncio
import json
import re
from functools import cache

LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)
SAID = re.compile(rb"about <(\w+)>")


@cache
def response(label):
    verdict = {"label": label.decode(), "confidence": 0.9, "citations": [], "explanation": "Said."}
    message = {"role": "assistant", "content": json.dumps(verdict)}
    body = json.dumps(
        {
            "id": "reply",
            "object": "chat.completion",
            "created": 0,
            "model": "instant",
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120},
        }
    )
    head = f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    return f"{head}\r\n\r\n{body}".encode()


class Connection(asyncio.Protocol):
    def connection_made(self, transport):
        self.transport, self.received = transport, b""

    def data_received(self, data):
        self.received += data
        head, ended, body = self.received.partition(b"\r\n\r\n")
        length = LENGTH.search(head)
        if ended and len(body) >= (int(length[1]) if length else 0):
            self.received = b""
            said = SAID.search(body)
            self.transport.write(response(said[1] if said else b""))


async def serve():
    server = await asyncio.get_running_loop().create_server(Connection, "127.0.0.1", 0)
    print(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1", flush=True)
    await server.serve_forever()


asyncio.run(serve())
