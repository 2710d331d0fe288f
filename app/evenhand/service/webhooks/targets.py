"""Posts to a URL only if it leads to a public address, or to one that an administrator listed."""

import asyncio
import socket
from collections.abc import Sequence
from functools import cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

import httpx

Networks = Sequence[IPv4Network | IPv6Network]

# For the whole exchange: a timeout for each read would never end a response that trickles in.
TIMEOUT_SECONDS = 15
# For each of the host's addresses.
CONNECT_TIMEOUT_SECONDS = 5

_get_ssl_context = cache(httpx.create_ssl_context)


class Unreachable(Exception):
    """The message says why, and is shown to administrators."""


def permitted(address: IPv4Address | IPv6Address, listed: Networks) -> bool:
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address.sixtofour or address
    # Reserved covers the other IPv6 ranges that wrap an IPv4 address, such as NAT64's.
    public = address.is_global and not address.is_multicast and not address.is_reserved
    site_local = isinstance(address, IPv6Address) and address.is_site_local
    return (public and not site_local) or any(address in network for network in listed)


def resolve(url: httpx.URL, listed: Networks) -> list[str]:
    try:
        answers = socket.getaddrinfo(url.raw_host, None, type=socket.SOCK_STREAM)
    except OSError:
        raise Unreachable("The URL's host was not found.") from None
    addresses = [str(answer[4][0]) for answer in answers]
    allowed = [each for each in addresses if permitted(ip_address(each), listed)]
    if not allowed:
        raise Unreachable(
            "The URL leads to a private or loopback address. "
            "To allow it, list that address in EVENHAND_WEBHOOK_NETWORKS."
        )
    return allowed


def post(target: str, body: str, headers: dict[str, str], listed: Networks) -> httpx.Response:
    """The response's status and headers. Redirects are not followed, and its body is not read."""
    url = httpx.URL(target)
    request = _post_to_addresses(url, resolve(url, listed), body, headers)
    try:
        return asyncio.run(asyncio.wait_for(request, TIMEOUT_SECONDS))
    except TimeoutError:
        raise Unreachable(f"No answer within {TIMEOUT_SECONDS} seconds.") from None


async def _post_to_addresses(
    url: httpx.URL, addresses: list[str], body: str, headers: dict[str, str]
) -> httpx.Response:
    # An explicit transport disables proxies, which would do their own lookups. A new client for
    # each request shares no connection or cookie between two hosts at one address.
    transport = httpx.AsyncHTTPTransport(verify=_get_ssl_context())
    timeout = httpx.Timeout(None, connect=CONNECT_TIMEOUT_SECONDS)
    failure = None
    async with httpx.AsyncClient(transport=transport, timeout=timeout) as client:
        # To the very address that was checked: a second lookup could give another.
        for address in addresses:
            try:
                async with client.stream(
                    "POST",
                    url.copy_with(host=address),
                    content=body,
                    headers={**headers, "Host": url.netloc.decode()},
                    extensions={"sni_hostname": url.raw_host.decode()},
                ) as response:
                    return response
            except httpx.HTTPError as error:
                failure = type(error).__name__
    raise Unreachable(f"No answer ({failure}).")
