"""Signing in and out."""

from fastapi import APIRouter, Request, Response

from evenhand.service.pages import stays
from evenhand.service.pages.responses import HOME, redirect, render
from evenhand.service.pages.visitor import SignedIn, in_transaction
from evenhand.service.problems import Problem

router = APIRouter()


@router.get("/sign-in")
async def show_sign_in(request: Request, then: str = HOME) -> Response:
    return render(request, "sign_in.html", then=then)


@router.post("/sign-in")
async def sign_in(request: Request) -> Response:
    async with request.form(max_files=0) as form:
        secret, then = (str(form.get(name, "")).strip() for name in ("key", "then"))
    cookie = await in_transaction(request, lambda session: stays.begin(session, secret))
    if cookie is None:
        raise Problem(422, "This key is wrong, expired or revoked. A key starts with eh_.")
    response = redirect(request, then)
    response.set_cookie(
        stays.COOKIE,
        cookie,
        path=HOME,
        httponly=True,
        # Lax, so that a link in an e-mail opens its page. No GET changes or reveals anything.
        samesite="lax",
        # The origin tells of TLS that ends at a proxy.
        secure=request.headers.get("origin", str(request.url)).startswith("https:"),
    )
    return response


@router.post("/sign-out")
async def sign_out(request: Request, visitor: SignedIn) -> Response:
    await in_transaction(request, lambda session: stays.end(session, visitor.stay.cookie))
    response = redirect(request, "/app/sign-in")
    response.delete_cookie(stays.COOKIE, path=HOME)
    return response
