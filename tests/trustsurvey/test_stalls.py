import socket
import sys

import pytest

from trustsurvey.stalls import _limit_when_listening


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has the limit.")
def test_connections_to_the_servers_port_get_a_minute_and_others_are_left_alone():
    with socket.create_server(("127.0.0.1", 0)) as other, socket.create_server(("127.0.0.1", 0)) as ours:
        _limit_when_listening(ours.getsockname()[1])
        with socket.create_connection(ours.getsockname()), ours.accept()[0] as accepted:
            limits = [
                each.getsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT) for each in (accepted, other)
            ]
    assert limits == [60_000, 0]
