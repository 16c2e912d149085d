"""A proxy command for ssh: joins its input and output to HOST PORT."""

import os
import select
import socket
import sys

server = socket.create_connection((sys.argv[1], int(sys.argv[2])))
peers = {0: server.fileno(), server.fileno(): 1}
while True:
    for source in select.select(list(peers), [], [])[0]:
        data = os.read(source, 4096)
        if not data:
            sys.exit()
        os.write(peers[source], data)
