version: 1
scenarios:
  - {id: STOP-01, priority: P0, title: Cancel stops all work within five seconds}
  - {id: DENY-01, priority: P0, title: A denied tool never runs}
  - {id: BOOT-01, priority: P0, title: A restart loses and repeats nothing}
