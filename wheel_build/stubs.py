"""A wheel's engine modules, without what has been compiled.

Its kernels are in the library, so their bodies are dead code, and so are the imports that only they
use. Without those, `import carom` reads far fewer modules. Records and constants stay as they are.
"""

import ast

_COMPILED = {"inline", "kernel", "nogil_kernel", "optional_kernel"}
_NOTE = "# The build has emptied this file's kernels. Carom's source has them in full.\n"


def _is_compiled(function: ast.FunctionDef) -> bool:
    return any(ast.unparse(decorator) in _COMPILED for decorator in function.decorator_list)


def stub(source: str) -> str:
    module = ast.parse(source)
    kernels = [n for n in module.body if isinstance(n, ast.FunctionDef) and _is_compiled(n)]
    if not kernels:
        return source
    for function in kernels:
        function.args = ast.arguments([], [], None, [], [], None, [])
        function.body, function.returns = [ast.Pass()], None
    used = {node.id for node in ast.walk(module) if isinstance(node, ast.Name)}
    for node in list(module.body):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("carom."):
            node.names = [alias for alias in node.names if (alias.asname or alias.name) in used]
            if not node.names:
                module.body.remove(node)
    return f"{_NOTE}{ast.unparse(module)}\n"
