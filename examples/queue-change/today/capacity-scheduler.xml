<configuration>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>etl,analysts,training</value></property>
  <property><name>yarn.scheduler.capacity.root.etl.capacity</name><value>75</value></property>
  <property><name>yarn.scheduler.capacity.root.etl.user-limit-factor</name><value>2</value></property>
  <property><name>yarn.scheduler.capacity.root.analysts.capacity</name><value>5</value></property>
  <property><name>yarn.scheduler.capacity.root.training.capacity</name><value>20</value></property>
</configuration>
