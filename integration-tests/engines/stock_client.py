"""Usage: stock_client.py ADDRESS [OPTION=VALUE]

Lists a server's services with grpcio.
"""

import sys

import grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

options = [tuple(option.split("=")) for option in sys.argv[2:]]
with grpc.insecure_channel(sys.argv[1], options) as channel:
    print(*ProtoReflectionDescriptorDatabase(channel).get_services(), sep="\n")
