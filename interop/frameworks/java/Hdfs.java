import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.io.RandomAccessFile;
import java.net.URI;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.MiniDFSNNTopology;
import org.apache.hadoop.hdfs.server.namenode.ha.HATestUtil;

/**
 * A MiniDFSCluster on 127.0.0.1. With "ha" it has two NameNodes, of which the second is active, and three DataNodes.
 * It prints what a client must be told as "SET key value" lines, and then "DONE 0". Each line of its input is the
 * tab-separated arguments of `hadoop fs`, or one of the orders below, and is answered up to a line "DONE code".
 */
public class Hdfs {
  public static void main(String[] args) throws Exception {
    boolean isPaired = args[1].equals("ha");
    Configuration conf = new Configuration();
    conf.set("dfs.namenode.fs-limits.min-block-size", "0");
    conf.set("dfs.ls.limit", "2");
    conf.set("dfs.block.access.token.enable", String.valueOf(isPaired));
    MiniDFSCluster.Builder builder = new MiniDFSCluster.Builder(conf, new File(args[0]));
    if (isPaired) builder.nnTopology(MiniDFSNNTopology.simpleHATopology()).numDataNodes(3);
    MiniDFSCluster cluster = builder.build();
    Configuration client = new Configuration(false);
    client.set("fs.defaultFS", "hdfs://127.0.0.1:" + cluster.getNameNodePort(0));
    client.set("dfs.replication", isPaired ? "3" : "1");
    if (isPaired) {
      cluster.transitionToActive(1);
      HATestUtil.setFailoverConfigurations(cluster, client, "pair");
      for (int index = 0; index < 2; index++) {
        int port = cluster.getNameNode(index).getHttpAddress().getPort();
        client.set("dfs.namenode.http-address.pair.nn" + (index + 1), "127.0.0.1:" + port);
      }
    }
    for (Map.Entry<String, String> setting : client) {
      System.out.println("SET " + setting.getKey() + " " + setting.getValue());
      conf.set(setting.getKey(), setting.getValue());
    }
    conf.set("dfs.blocksize", "1048576");
    DistributedFileSystem files = (DistributedFileSystem) FileSystem.get(URI.create(client.get("fs.defaultFS")), conf);
    System.out.println("DONE 0");

    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String line; (line = input.readLine()) != null; ) {
      String[] words = line.split("\t");
      int code = 0;
      if (words[0].equals("damage")) {
        // So many replicas of a file's first block.
        for (int node = 0; node < Integer.parseInt(words[2]); node++) {
          File replica = cluster.getBlockFile(node, DFSTestUtil.getFirstBlock(files, new Path(words[1])));
          try (RandomAccessFile bytes = new RandomAccessFile(replica, "rw")) {
            bytes.seek(bytes.length() / 2);
            bytes.writeBytes("damaged");
          }
        }
      } else if (words[0].equals("erasure-code")) {
        files.enableErasureCodingPolicy("XOR-2-1-1024k");
        files.setErasureCodingPolicy(new Path(words[1]), "XOR-2-1-1024k");
      } else if (words[0].equals("standby")) {
        cluster.transitionToStandby(Integer.parseInt(words[1]));
      } else if (words[0].equals("activate")) {
        cluster.transitionToActive(Integer.parseInt(words[1]));
      } else {
        code = new FsShell(conf).run(words);
      }
      System.out.println("\nDONE " + code);
    }
    Runtime.getRuntime().halt(0);
  }
}
