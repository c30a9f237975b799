<?xml version="1.0"?>
<facility name="compact">
  <event name="time_heartbeat"></event>
  <event name="time_heartbeat_full">
    <field name="tsc"><uint_fixed size="8"/></field>
  </event>
  <event name="page_alloc" attribute="compact_data">
    <field name="order"><uint_fixed size="4"/></field>
    <field name="pfn"><uint_fixed size="4"/></field>
  </event>
  <event name="page_free" attribute="compact_data">
    <field name="order"><uint_fixed size="4"/></field>
  </event>
</facility>
