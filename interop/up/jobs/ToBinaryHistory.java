package org.apache.hadoop.mapreduce.jobhistory;

import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import org.apache.hadoop.fs.FSDataOutputStream;

/** Copies a job's history into the binary encoding. It is in Hadoop's package to reach EventWriter.write. */
public class ToBinaryHistory {
  public static void main(String[] args) throws Exception {
    EventReader reader = new EventReader(new DataInputStream(new FileInputStream(args[0])));
    EventWriter writer =
        new EventWriter(new FSDataOutputStream(new FileOutputStream(args[1]), null), EventWriter.WriteMode.BINARY);
    for (HistoryEvent event; (event = reader.getNextEvent()) != null; ) writer.write(event);
    writer.close();
  }
}
