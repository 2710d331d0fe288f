"""Runs a pg_dump that supports the server's version and the connection's encryption."""

import os
import re
import shutil
import subprocess
import tempfile

from psycopg.conninfo import conninfo_to_dict, make_conninfo

from evenhand.errors import UserError
from evenhand.service.database.connection import connect
from evenhand.service.database.embedded import INSTALLATION, MAJOR_VERSION, bundled


def run_pg_dump(conninfo: str, *options: str) -> None:
    parameters = conninfo_to_dict(conninfo)
    with connect(conninfo) as connection:
        server_version = connection.info.server_version // 10_000
        uses_tls = connection.pgconn.ssl_in_use
        is_encrypted = uses_tls or connection.pgconn.used_gssapi
        sslmode = connection.info.get_parameters().get("sslmode", "prefer")
    if uses_tls and sslmode in ("allow", "prefer"):
        # Otherwise a client without TLS would fall back to plain text.
        parameters["sslmode"] = "require"
    if is_encrypted or server_version > MAJOR_VERSION:
        program = _find_system_pg_dump(server_version)
    else:
        program = str(bundled(INSTALLATION) / "bin" / "pg_dump")
    # Other users of the machine can read a command's arguments, so secrets stay out of them.
    environment = dict(os.environ)
    if "password" in parameters:
        environment["PGPASSWORD"] = str(parameters.pop("password"))
    with tempfile.NamedTemporaryFile("w", buffering=1) as service_file:
        if "sslpassword" in parameters:
            # libpq has no environment variable for it.
            service_file.write(f"[backup]\nsslpassword={parameters.pop('sslpassword')}\n")
            environment |= {"PGSERVICEFILE": service_file.name, "PGSERVICE": "backup"}
        command = [program, "--no-password", "--dbname", make_conninfo("", **parameters), *options]
        result = subprocess.run(
            command, env=environment, capture_output=True, text=True, check=False
        )
    if result.returncode:
        raise UserError(result.stderr.strip().partition("\n")[0] or "pg_dump was stopped.")


def _find_system_pg_dump(server_version: int) -> str:
    client_description = "There is none on the PATH"
    if program := shutil.which("pg_dump"):
        result = subprocess.run([program, "--version"], capture_output=True, text=True, check=False)
        version_match = re.search(r"\(PostgreSQL\) (\d+)", result.stdout)
        if version_match and int(version_match[1]) >= server_version:
            return program
        state = f"is version {version_match[1]}" if version_match else "does not run"
        client_description = f"{program} {state}"
    raise UserError(
        f"This server is Postgres {server_version}, so a backup needs pg_dump {server_version} or "
        f"later. {client_description}, and the bundled one is version {MAJOR_VERSION} without TLS. "
        f"Install the Postgres client (postgresql-client-{server_version} on Debian and Ubuntu) "
        "and put it first on the PATH."
    )
