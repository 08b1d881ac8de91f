<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>yarnlet</groupId>
  <artifactId>yarnlet-minicluster</artifactId>
  <version>0.1.0</version>
  <description>Hadoop's MiniYARNCluster class, on top of `yarnlet up`</description>

  <properties>
    <hadoop.version>3.4.2</hadoop.version>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <!-- A suite brings its own Hadoop, of whichever version. -->
  <dependencies>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-minicluster</artifactId>
      <version>${hadoop.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.13.0</version>
        <configuration>
          <release>8</release>
          <proc>none</proc>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
