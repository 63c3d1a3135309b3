connectors:
  detected: &time
    command: mcp-server-time --local-timezone UTC
    fixtures:
      calls:
        - { tool: get_current_time, args: { timezone: Europe/Oslo }, select: $.timezone, expect: { equals: Europe/Oslo } }
        - tool: convert_time
          args: { source_timezone: UTC, time: 12:00, target_timezone: Asia/Tokyo }
          select: $.target.datetime
          expect: { contains: "21:00:00+09:00" }
        - { tool: get_current_time, args: { timezone: Mars/Olympus }, expect_error: true }
  pinned: { <<: *time, protocol: 2025-11-25 }
