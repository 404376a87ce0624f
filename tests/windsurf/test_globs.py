import pytest

from windsurf_context.windsurf.globs import matches, split_path, workspace_patterns


@pytest.mark.parametrize(
    ("globs", "directory", "matching", "others"),
    [
        ("*.ts", "", "a.ts src/deep/.b.ts", "a.tsx a.ts/readme"),
        (".ts", "", "a.ts src/b.ts", "a.tsx"),
        ("src/**/.ts", "", "src/a.ts src/x/b.ts", "lib/a.ts"),
        (".test.ts", "", "a.test.ts", "a.ts"),
        (".*", "", ".env x/.babelrc .github/ci.yml", "a.ts x/b.js"),
        (".config .env", "", ".config .config/a x/.env", "web.config prod.env"),
        ("{*.ts} {src/*.{js,jsx}}", "", "a.ts src/a.js src/a.jsx", "a.js"),
        ("{{project.name}}/**", "", "{{project.name}}/a", "project.name/a"),
        ("src\\services\\*.cs web\\.old\\data\\*", "", "src/services/a.cs web/.old/data/a", "src/a.cs"),
        ("app\\(shop)\\[id]\\*.tsx", "", "app/(shop)/[id]/page.tsx", "app/page.tsx"),
        (".*\\.ts v\\d+", "", "", "a.ts .a/.ts v1 v/d+"),
        ("*.{ts,tsx}", "", "a.ts x/b.tsx", "a.js"),
        ("\\*.ts", "", "a.ts src/b.ts", "a.js"),
        ("src/*.py", "", "src/a.py", "src/x/a.py lib/src/a.py"),
        ("./src/**", "", "src/a src/x/b", "lib/src/a"),
        ("/Makefile", "", "Makefile", "x/Makefile"),
        ("tests", "", "tests/a.py x/tests/b.py", "tests2/a.py"),
        ("docs/", "", "docs/a.md x/docs/b.md", "docs"),
        ("src\\**\\*.cs", "", "src/x/a.cs", "a.cs"),
        ("*.ts !*.test.ts", "", "a.ts", "a.test.ts"),
        ("*.ts !gen/** gen/keep.ts", "", "a.ts gen/keep.ts", "gen/a.ts"),
        ("app/[id]/**", "", "app/[id]/page.tsx app/i/page.tsx", "app/id/page.tsx"),
        ("app/(shop)/**", "", "app/(shop)/page.tsx", "app/shop/page.tsx"),
        ("caf\u00e9/**", "", "cafe\u0301/a", "cafe/a"),
        ("*.ts?(x) ^src/.*$", "", "", "a.ts a.tsx src/a"),
        ("*.ts", "web", "web/a.ts web/x/b.ts", "a.ts api/a.ts"),
        ("src/*.ts", "web", "web/src/a.ts", "src/a.ts"),
        ("web/src/*.ts", "web", "web/src/a.ts", "src/a.ts"),
        ("apps/shop/src/** apps/other/**", "../..", "src/a.ts", "lib/a.ts"),
        ("*.ts", "..", "a.ts x/b.ts", "a.js"),
    ],
)
def test_what_a_glob_matches(globs, directory, matching, others):
    patterns = workspace_patterns(tuple(globs.split()), directory, "/repo/apps/shop")
    files = matching.split() + others.split()
    assert [file for file in files if matches(patterns, split_path(file))] == matching.split()
