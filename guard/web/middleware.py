def content_security_policy(g):
    return g


def OwnerRequiredMiddleware(g):
    return g
