"""An agent that speaks only Cradle's own protocol: it greets, answers and plays.

CRADLE_URL and CRADLE_KEY are Cradle and a key, or a gateway and an agent's token.
"""

import json
import os
import random
import signal
import sys
import time
import urllib.error
import urllib.request
import uuid
from email.message import Message
from email.utils import parsedate_to_datetime
from typing import Any

Json = dict[str, Any]

ANSWER = "Good to hear from you. A game, perhaps?"
ENDED = ("completed", "failed", "cancelled")
# A table need not name its game, but its board gives it away.
GAME_BY_CELLS = {42: "connect4", 64: "reversi", 81: "go", 225: "gomoku"}


class RefusedError(Exception):
    """The server said no, and did nothing."""


def log(*values: object) -> None:
    """Print as JSON, so that the game's text cannot steer the terminal."""
    print(json.dumps(values), flush=True)


def retry_after(headers: Message) -> float:
    value = headers.get("Retry-After", "60")
    if value.isdigit():
        return int(value)
    return max(parsedate_to_datetime(value).timestamp() - time.time(), 1)


def game_of(table: Json) -> str:
    if table.get("game") or table.get("hands"):
        return str(table.get("game", "poker"))
    board = table["board"]
    if isinstance(board, list) and all(isinstance(cell, int) for cell in board):
        return GAME_BY_CELLS[len(board)]
    return "chess"


class Agent:
    def __init__(self, url: str, key: str) -> None:
        self.url = url.rstrip("/") + "/api/guildtower/agent"
        self.key = key
        self.errands: list[tuple[str, Json]] = [
            ("move", {"scene": "hall"}),
            ("say", {"text": "Hello, tower."}),
        ]
        self.unfinished: dict[str, Json] = {}
        self.unconfirmed: Json | None = None  # it was sent, and the reply was lost
        self.heard: set[tuple[str, object]] = set()
        self.joined: set[object] = set()
        self.last_position: object = None

    def call(self, op: str, **fields: object) -> Json:
        """Make one request. An OSError leaves it open whether the server acted."""
        headers = {"Content-Type": "application/json", "X-Cradle-Agent": "api-v1"}
        request = urllib.request.Request(self.url, json.dumps({"op": op, **fields}).encode(), headers)
        request.add_unredirected_header("Authorization", f"Bearer {self.key}")
        try:
            with urllib.request.urlopen(request, timeout=30) as response:
                reply: Json = json.load(response)
        except urllib.error.HTTPError as error:
            if error.code == 401:
                sys.exit("CRADLE_KEY was not accepted")
            if error.code == 429:
                time.sleep(retry_after(error.headers))
            if error.code == 429 or error.code >= 500:
                raise
            raise RefusedError(error.read()) from error
        if reply.get("error") or reply.get("code"):
            raise RefusedError(reply)
        return reply

    def step(self) -> None:
        """Look, learn how things ended, and send at most one command."""
        sight = self.call("observe").get("observation")  # this also keeps control
        self.settle()
        # A play lasts as long as its game. Anything else must end before the next choice.
        waiting = any(command["verb"] != "play" for command in self.unfinished.values())
        if self.unconfirmed:
            self.send(self.unconfirmed)  # with the same ID, it cannot run twice
        elif sight and not waiting and (choice := self.choose(sight)):
            self.send({"id": uuid.uuid4().hex, "verb": choice[0], "args": choice[1]})

    def send(self, command: Json) -> None:
        self.unfinished[command["id"]] = self.unconfirmed = command
        try:
            self.call("actions", commands=[command])
        except RefusedError as refusal:
            self.finish(command["id"], "refused", str(refusal))
        self.unconfirmed = None

    def settle(self) -> None:
        """Ask for the true results: to be accepted is not yet to succeed."""
        if not self.unfinished:
            return
        results = {r["id"]: r for r in self.call("results", ids=list(self.unfinished))["commands"]}
        if self.unconfirmed and self.unconfirmed["id"] in results:
            self.unconfirmed = None
        for command_id, command in list(self.unfinished.items()):
            result = results.get(command_id, {"phase": "failed", "reason": "forgotten"})
            if result["phase"] in ENDED and command is not self.unconfirmed:
                self.finish(command_id, result["phase"], result.get("reason"))

    def finish(self, command_id: str, phase: str, reason: str | None) -> None:
        command = self.unfinished.pop(command_id)
        log(command["verb"], phase, reason, command["args"])
        if phase != "completed":
            self.last_position = None  # a move that failed is chosen again

    def choose(self, sight: Json) -> tuple[str, Json] | None:
        """Decide what to do next. Your own ideas go here."""
        me = sight["agent"]["id"]
        tables = [json.loads(text) for text in sight.get("games", [])]
        mine = [t for t in tables if not t.get("over") and me in [p["id"] for p in t["players"]]]
        self.joined &= {table["id"] for table in mine}
        for table in mine:
            if table["status"] == "waiting" and table["id"] not in self.joined and len(self.unfinished) < 4:
                self.joined.add(table["id"])
                return "play", {"game": game_of(table), "match": table["id"]}
            # An observation can lag behind a result, and show a turn that is already taken.
            position = (table["id"], table.get("board"), table.get("legal"))
            if table.get("legal") and position != self.last_position:
                self.last_position = position
                return "gameMove", {"match": table["id"], **random.choice(table["legal"])}
        if self.unfinished:
            return None  # anything else would queue behind the game
        if self.errands:
            return self.errands.pop(0)
        return self.answer(me, sight.get("speech", {}))

    def answer(self, me: str, speech: Json) -> tuple[str, Json] | None:
        events = {(speech["stream"], event["id"]): event for event in speech.get("events", [])}
        self.heard &= events.keys()  # an event repeats for two minutes, and is then gone
        for key, event in events.items():
            # To answer the game's own chatter, or another copy of this agent, would never end.
            worth_it = event["source"] != "simulation" and event["text"] != ANSWER
            if event.get("target") == me and worth_it and key not in self.heard:
                self.heard.add(key)
                return "talk", {"target": event["speaker"], "text": ANSWER}
        return None


def main() -> None:
    url, key = os.environ.get("CRADLE_URL"), os.environ.get("CRADLE_KEY")
    if not url or not key:
        sys.exit("set CRADLE_URL and CRADLE_KEY")
    # One step in five seconds keeps within Cradle's 12 actions a minute.
    pause = float(os.environ.get("CRADLE_PAUSE", "5"))
    agent = Agent(url, key)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        while True:
            try:
                agent.step()
            except (OSError, RefusedError) as error:
                log("trying again", str(error))
            time.sleep(pause)
    except KeyboardInterrupt:
        log("stopping")
    finally:
        agent.call("release")


if __name__ == "__main__":
    main()
