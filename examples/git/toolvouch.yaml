# yaml-language-server: $schema=../../schema/toolvouch.schema.json
#
# Checks the MCP project's git server in a temporary repository. The first run downloads it with uvx.
connectors:
  git:
    command: uvx mcp-server-git@2026.10.19
    env:
      GIT_AUTHOR_NAME: Ada
      GIT_AUTHOR_EMAIL: ada@example.com
      GIT_COMMITTER_NAME: Ada
      GIT_COMMITTER_EMAIL: ada@example.com
    fixtures:
      setup:
        - run: git init --initial-branch main {{tmp}}/repo
        - run: git -C {{tmp}}/repo commit --allow-empty --no-gpg-sign --message Start
      scenarios:
        - name: a file is committed, changed and deleted on a branch
          steps:
            - tool: git_create_branch
              args: { repo_path: "{{tmp}}/repo", branch_name: "test-{{uuid}}" }
              # This server answers in prose, so a regular expression takes the value.
              capture: { branch: { regex: "Created branch '(.+?)'" } }
            - { tool: git_checkout, args: { repo_path: "{{tmp}}/repo", branch_name: "{{branch}}" } }

            - { label: write menu.ini, run: "git config --file {{tmp}}/repo/menu.ini tea.price 4" }
            - &add { tool: git_add, args: { repo_path: "{{tmp}}/repo", files: [menu.ini] } }
            - tool: git_commit
              args: { repo_path: "{{tmp}}/repo", message: Add the menu }
              capture: { commit: { regex: "hash ([0-9a-f]{40})" } }
            - tool: git_show
              args: { repo_path: "{{tmp}}/repo", revision: "{{commit}}" }
              expect: { contains: [Add the menu, price = 4] }

            - { label: change menu.ini, run: "git config --file {{tmp}}/repo/menu.ini tea.price 5" }
            - tool: git_diff_unstaged
              args: { repo_path: "{{tmp}}/repo" }
              expect: { regex: ['-\s+price = 4', '\+\s+price = 5'] }

            - { label: delete menu.ini, run: "rm {{tmp}}/repo/menu.ini" }
            - *add
            - { tool: git_commit, args: { repo_path: "{{tmp}}/repo", message: Remove the menu } }
            - { tool: git_status, args: { repo_path: "{{tmp}}/repo" }, expect: { contains: ["{{branch}}", working tree clean] } }
          cleanup:
            - run: git -C {{tmp}}/repo checkout --force main
            - run: git -C {{tmp}}/repo branch -D {{branch}}
