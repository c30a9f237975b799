<?xml version="1.0"?>
<facility name="kernel">
  <event name="sched_schedule">
    <field name="prev_pid"><int/></field>
    <field name="next_pid"><int/></field>
    <field name="prev_state"><long/></field>
  </event>
  <event name="sched_try_wakeup">
    <field name="pid"><int/></field>
    <field name="state"><long/></field>
  </event>
  <event name="sched_wakeup_new_task">
    <field name="pid"><int/></field>
    <field name="state"><long/></field>
  </event>
  <event name="process_fork">
    <field name="parent_pid"><int/></field>
    <field name="child_pid"><int/></field>
    <field name="child_tgid"><int/></field>
  </event>
  <event name="process_exit">
    <field name="pid"><int/></field>
  </event>
  <event name="process_free">
    <field name="pid"><int/></field>
  </event>
  <event name="irq_entry">
    <field name="irq_id"><uint/></field>
    <field name="mode"><enum>
      <label name="user"/>
      <label name="kernel"/></enum></field>
  </event>
  <event name="irq_exit"></event>
  <event name="soft_irq_entry">
    <field name="softirq_id"><ulong/></field>
  </event>
  <event name="soft_irq_exit">
    <field name="softirq_id"><ulong/></field>
  </event>
</facility>
